"""The store's migrations. A released one never changes: add another."""

MAIL = """
CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    settings TEXT NOT NULL
);
CREATE TABLE imported_addresses (address TEXT PRIMARY KEY);
CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    validity TEXT NOT NULL,
    sent INTEGER NOT NULL,
    state TEXT,
    UNIQUE (account, name, validity)
);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL UNIQUE,
    message_id TEXT NOT NULL,
    sender TEXT NOT NULL,
    moment INTEGER NOT NULL,
    reader INTEGER NOT NULL,
    model TEXT NOT NULL,
    reason TEXT,
    parent INTEGER REFERENCES messages ON DELETE SET NULL
);
CREATE INDEX messages_by_message_id ON messages (message_id);
CREATE INDEX messages_by_moment ON messages (moment);
CREATE INDEX messages_by_parent ON messages (parent);
CREATE TABLE places (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    key TEXT NOT NULL,
    message INTEGER REFERENCES messages,
    PRIMARY KEY (folder, key)
) WITHOUT ROWID;
CREATE INDEX places_by_message ON places (message);
CREATE TABLE texts (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    kept BLOB NOT NULL,
    reading BLOB NOT NULL
);
CREATE TABLE summaries (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    sentences TEXT NOT NULL
);
CREATE TABLE thread_keys (
    key INTEGER NOT NULL,
    sought INTEGER NOT NULL,
    moment INTEGER NOT NULL,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (key, sought, moment, message)
) WITHOUT ROWID;
CREATE INDEX thread_keys_by_message ON thread_keys (message);
CREATE TABLE unlinked (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL UNIQUE REFERENCES messages ON DELETE CASCADE
);
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reply INTEGER NOT NULL UNIQUE REFERENCES messages ON DELETE CASCADE,
    post_id TEXT NOT NULL,
    quoted TEXT NOT NULL,
    recovered BLOB
);
CREATE TABLE labels (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    sentence TEXT NOT NULL,
    important INTEGER NOT NULL,
    PRIMARY KEY (message, sentence)
) WITHOUT ROWID;
"""

# The store's version, in `PRAGMA user_version`, is the number of these that it has had.
MIGRATIONS = (MAIL,)
