"""Isolation: a private machine for each episode."""
