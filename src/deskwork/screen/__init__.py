"""Seeing and acting, on pages and on the desktop."""
