SELECT pages.source, pages.title, passages.headings, passages.anchor, passages.html, passages.text,
    words.text
FROM pieces
JOIN passages ON passages.id = pieces.passage
JOIN pages ON pages.id = pieces.page
JOIN words ON words.rowid = pieces.id
WHERE pieces.id = ?
