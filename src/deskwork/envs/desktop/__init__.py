"""A task on a sandboxed desktop."""
