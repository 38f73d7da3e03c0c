"""This machine: its browser, its cache and its users' files."""
