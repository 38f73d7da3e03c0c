-- One manual. shelf.FORMAT is kept as the database's user_version.

-- source, added, began (when the add did) and model (set once every gist has its vector).
CREATE TABLE facts (name TEXT PRIMARY KEY, value);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL UNIQUE,
    digest BLOB NOT NULL,
    title TEXT,
    skipped TEXT -- Why it has no passages.
);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    headings TEXT NOT NULL, -- JSON
    anchor TEXT NOT NULL,
    html TEXT NOT NULL,
    text TEXT -- Only of a long passage, whose text is slow to make from its HTML.
);
CREATE INDEX passages_by_page ON passages (page);

-- What is searched. A passage is one piece, unless it holds a long table or listing.
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    page INTEGER NOT NULL,
    gist INTEGER NOT NULL,
    length INTEGER NOT NULL -- Of its text, in characters.
);
CREATE INDEX pieces_by_passage ON pieces (passage);

-- Its rowid is the piece's id.
CREATE VIRTUAL TABLE words USING fts5 (
    title, headings, text, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER piece_removed AFTER DELETE ON pieces BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;

-- The short texts that are embedded. They outlive a change to the rest of their page.
CREATE TABLE gists (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE vectors (
    gist INTEGER PRIMARY KEY REFERENCES gists ON DELETE CASCADE,
    model TEXT NOT NULL,
    vector BLOB NOT NULL -- Little-endian 16-bit floats.
);
