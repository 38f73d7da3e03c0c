"""Making text from pages, models and users' files safe to print and to store."""


def printable(value: object) -> str:
    """Without control characters, with which a file or a page could drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in str(value))
