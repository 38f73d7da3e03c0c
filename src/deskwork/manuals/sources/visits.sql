-- What each address of a site last answered. It is only a cache, and may be deleted.
CREATE TABLE IF NOT EXISTS visits_1 (
    url TEXT PRIMARY KEY,
    time REAL NOT NULL,
    status INTEGER NOT NULL,
    headers TEXT NOT NULL, -- JSON
    body BLOB NOT NULL -- zlib
);
