"""Spider2-V's own tasks, read from a checkout of its repository."""

PREFIX = "spider2v:"
