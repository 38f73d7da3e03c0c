"""Places where an agent works: the sandboxed desktop and the web."""
