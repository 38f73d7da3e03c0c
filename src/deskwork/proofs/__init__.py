"""Showing that a task can be solved, and that its checker fails what is wrong."""
