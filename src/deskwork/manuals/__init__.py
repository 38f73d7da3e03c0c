"""The document warehouse: tools' manuals, cut into passages and searched by words and meaning."""
