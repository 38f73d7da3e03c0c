"""Seeing and acting on pages, over the Chrome DevTools Protocol."""
