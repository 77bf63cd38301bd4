"""The store's migrations. A released one never changes: add another."""

MAIL = """
CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    settings TEXT NOT NULL
);
CREATE TABLE imported_addresses (address TEXT PRIMARY KEY);
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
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
    parent INTEGER REFERENCES messages ON DELETE SET NULL,
    severed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX messages_by_message_id ON messages (message_id);
CREATE INDEX messages_by_moment ON messages (moment);
CREATE INDEX messages_by_parent ON messages (parent);
CREATE TABLE places (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    key TEXT NOT NULL,
    message INTEGER REFERENCES messages,
    server_id TEXT,
    PRIMARY KEY (folder, key)
) WITHOUT ROWID;
CREATE INDEX places_by_message ON places (message);
CREATE INDEX places_by_server_id ON places (server_id) WHERE server_id IS NOT NULL;
CREATE TABLE setbacks (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    key TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (folder, key)
) WITHOUT ROWID;
CREATE TABLE texts (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    reading BLOB NOT NULL
);
CREATE TABLE summaries (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    sentences BLOB NOT NULL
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
CREATE TABLE parked_labels (
    identity TEXT NOT NULL,
    sentence_hash TEXT NOT NULL,
    important INTEGER NOT NULL,
    since INTEGER NOT NULL,
    PRIMARY KEY (identity, sentence_hash)
) WITHOUT ROWID;
CREATE TABLE forgotten (identity TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE forgotten_keys (key INTEGER PRIMARY KEY);

-- Running totals, so that counting costs the same however much mail there is.
CREATE TABLE message_totals (
    reader INTEGER NOT NULL,
    model TEXT NOT NULL,
    reason TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (reader, model, reason)
) WITHOUT ROWID;
CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
    INSERT INTO message_totals VALUES (new.reader, new.model, coalesce(new.reason, ''), 1)
    ON CONFLICT (reader, model, reason) DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER message_renewed AFTER UPDATE OF reader, model, reason ON messages BEGIN
    UPDATE message_totals SET count = count - 1
    WHERE (reader, model, reason) = (old.reader, old.model, coalesce(old.reason, ''));
    INSERT INTO message_totals VALUES (new.reader, new.model, coalesce(new.reason, ''), 1)
    ON CONFLICT (reader, model, reason) DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER message_erased AFTER DELETE ON messages BEGIN
    UPDATE message_totals SET count = count - 1
    WHERE (reader, model, reason) = (old.reader, old.model, coalesce(old.reason, ''));
END;
CREATE TABLE pair_totals (pairs INTEGER NOT NULL, quotes INTEGER NOT NULL);
INSERT INTO pair_totals VALUES (0, 0);
CREATE TRIGGER pair_added AFTER INSERT ON pairs BEGIN
    UPDATE pair_totals SET pairs = pairs + 1, quotes = quotes + json_array_length(new.quoted);
END;
CREATE TRIGGER pair_renewed AFTER UPDATE OF quoted ON pairs BEGIN
    UPDATE pair_totals
    SET quotes = quotes + json_array_length(new.quoted) - json_array_length(old.quoted);
END;
CREATE TRIGGER pair_erased AFTER DELETE ON pairs BEGIN
    UPDATE pair_totals SET pairs = pairs - 1, quotes = quotes - json_array_length(old.quoted);
END;
"""

# The store's version, in `PRAGMA user_version`, is the number of these that it has had.
MIGRATIONS = (MAIL,)
