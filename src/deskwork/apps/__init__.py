"""The applications, one folder each, with their tasks."""
