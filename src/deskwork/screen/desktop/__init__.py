"""Seeing and acting on a whole X desktop: native windows and the pages inside them."""
