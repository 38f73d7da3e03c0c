"""Telling why an agent fails, by setting what it does beside a task's reference steps."""
