-- Part of format 2, and made when it is first written: what was learned from a repository's code and commits.

-- name is a git directory's if own is set, and otherwise that of the source that brought it. body is a Reading as JSON.
CREATE TABLE IF NOT EXISTS readings (
    name TEXT PRIMARY KEY,
    own  INTEGER NOT NULL,
    date INTEGER,
    body TEXT NOT NULL
)
