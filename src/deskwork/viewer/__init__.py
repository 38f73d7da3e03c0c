"""Web pages about runs: the viewer, and the report in one file."""
