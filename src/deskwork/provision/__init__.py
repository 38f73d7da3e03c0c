"""Finding applications, and installing what they need."""
