package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/thread"
)

// commitAfter bounds the work that a crash can cost.
const commitAfter = time.Second

// A Writer stores the records of one source. A record is stored whole or not
// at all. It may be used from several goroutines.
type Writer struct {
	// ctx is never cancelled, so that an interrupted run still keeps what it has read.
	ctx   context.Context
	store *Store
	name  string

	mu       sync.Mutex
	source   int64 // 0 until the source has a row
	cursor   string
	versions map[string]string
	tx       *sql.Tx
	timer    *time.Timer
	failure  error
}

// A Tally says what became of a record's threads.
type Tally struct{ Added, Duplicate, Forgotten int }

// NewWriter returns a Writer for the named source. Close it to keep the last records.
func (s *Store) NewWriter(ctx context.Context, name string) (*Writer, error) {
	w := &Writer{ctx: context.WithoutCancel(ctx), store: s, name: name, versions: map[string]string{}}
	err := s.db.QueryRowContext(ctx, "SELECT id, cursor FROM sources WHERE name = ?", name).Scan(&w.source, &w.cursor)
	if errors.Is(err, sql.ErrNoRows) {
		return w, nil
	} else if err != nil {
		return nil, err
	}
	return w, s.each(ctx, func(rows *sql.Rows) error {
		var key, version string
		err := rows.Scan(&key, &version)
		w.versions[key] = version
		return err
	}, "SELECT key, version FROM records WHERE source = ?", w.source)
}

// Has reports whether this version of the record is stored.
func (w *Writer) Has(key, version string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	stored, ok := w.versions[key]
	return ok && stored == version
}

// Cursor returns what was last given to SetCursor.
func (w *Writer) Cursor() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cursor
}

// SetCursor saves how far the source has been read.
func (w *Writer) SetCursor(cursor string) error {
	return w.write(func() error {
		w.cursor = cursor
		return w.exec("UPDATE sources SET cursor = ? WHERE id = ?", cursor, w.source)
	})
}

// Finish records that the source was read to its end.
func (w *Writer) Finish(now time.Time) error {
	return w.write(func() error { return w.exec("UPDATE sources SET learned = ? WHERE id = ?", toUnix(now), w.source) })
}

// Close commits what is pending.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tx != nil {
		w.timer.Stop()
		w.failure, w.tx = w.wrap(w.tx.Commit()), nil
	}
	return w.failure
}

func (w *Writer) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write to the store in %s: %w", w.store.dir, err)
}

func (w *Writer) exec(query string, args ...any) error {
	_, err := w.tx.ExecContext(w.ctx, query, args...)
	return err
}

// write runs change in the open transaction. After one failure nothing more is
// written, since a later cursor would skip the records that were rolled back.
func (w *Writer) write(change func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return w.failure
	}
	var err error
	if w.tx == nil {
		if w.tx, err = w.store.db.BeginTx(w.ctx, nil); err != nil {
			w.failure = w.wrap(err)
			return w.failure
		}
		w.timer = time.AfterFunc(commitAfter, func() { _ = w.Close() }) // the next call reports a failure
	}
	if w.source == 0 {
		err = w.tx.QueryRowContext(w.ctx, "INSERT INTO sources (name) VALUES (?) RETURNING id", w.name).Scan(&w.source)
	}
	if err == nil {
		err = change()
	}
	if err != nil {
		_ = w.tx.Rollback()
		w.failure, w.tx = w.wrap(err), nil
	}
	return w.failure
}

// Put stores a record in place of any other version of it.
func (w *Writer) Put(record thread.Record) (tally Tally, err error) {
	err = w.write(func() error {
		var id int64
		err := w.tx.QueryRowContext(w.ctx, `INSERT INTO records (source, key, version) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET version = excluded.version RETURNING id`, w.source, record.Key, record.Version).Scan(&id)
		if err != nil {
			return err
		}
		changed := len(record.Threads)+len(record.Additions) > 0
		if _, old := w.versions[record.Key]; old && !record.Partial {
			removed, err := w.prune(id, record)
			if err != nil {
				return err
			}
			changed = changed || removed
		}
		w.versions[record.Key] = record.Version
		for _, t := range record.Threads {
			if err := w.putThread(id, t, record.Partial, &tally); err != nil {
				return err
			}
		}
		for _, addition := range record.Additions {
			if err := w.putAddition(id, addition); err != nil {
				return err
			}
		}
		if changed {
			return touch(w.ctx, w.tx)
		}
		return nil
	})
	return tally, err
}

// prune removes what an earlier version of the record had and this one has not.
func (w *Writer) prune(id int64, record thread.Record) (removed bool, err error) {
	keys := []string{}
	for _, t := range record.Threads {
		keys = append(keys, t.Key)
	}
	for _, addition := range record.Additions {
		keys = append(keys, additionKey(addition))
	}
	list, _ := json.Marshal(keys) // strings always marshal
	for _, query := range []string{
		"DELETE FROM threads WHERE record = ? AND key NOT IN (SELECT value FROM json_each(?))",
		"DELETE FROM additions WHERE record = ? AND key NOT IN (SELECT value FROM json_each(?))",
	} {
		result, err := w.tx.ExecContext(w.ctx, query, id, string(list))
		if err != nil {
			return false, err
		}
		n, _ := result.RowsAffected() // SQLite always knows
		removed = removed || n > 0
	}
	return removed, nil
}

func (w *Writer) putThread(record int64, t thread.Thread, partial bool, tally *Tally) error {
	var forgotten bool
	var id, owner sql.NullInt64
	var oldBody sql.NullString
	err := w.tx.QueryRowContext(w.ctx, `SELECT EXISTS (SELECT 1 FROM forgotten WHERE hash IN (?, ?)), id, record, body
		FROM state LEFT JOIN threads ON key = ?`, tombstone("thread", t.Key), tombstone("person", t.Reviewer), t.Key).
		Scan(&forgotten, &id, &owner, &oldBody)
	switch {
	case err != nil:
		return err
	case forgotten:
		tally.Forgotten++
		return nil
	case id.Valid && owner.Int64 != record:
		tally.Duplicate++
		return nil
	case !id.Valid:
		tally.Added++
	default:
		var old thread.Thread
		if err := json.Unmarshal([]byte(oldBody.String), &old); err != nil {
			return err
		}
		if partial && (old.Revision != nil || t.Revision == nil && len(old.Replies) > len(t.Replies)) {
			return nil // the stored one knows more
		}
		if old.Code != t.Code || old.Commented() != t.Commented() {
			if err := w.exec("DELETE FROM vectors WHERE thread = ?", id); err != nil {
				return err
			}
		}
	}

	file, err := putFile(w.ctx, w.tx, w.source, t.Path, t.File)
	if err != nil {
		return err
	}
	t.File = ""
	var mergedFile sql.NullInt64
	if t.Revision != nil {
		revision := *t.Revision
		if mergedFile, err = putFile(w.ctx, w.tx, w.source, t.Path, revision.File); err != nil {
			return err
		}
		revision.File, t.Revision = "", &revision
	}
	body, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return w.exec(`INSERT INTO threads (id, record, key, date, reviewer, file, merged_file, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET date = excluded.date, reviewer = excluded.reviewer, file = excluded.file,
			merged_file = excluded.merged_file, body = excluded.body`,
		id, record, t.Key, toUnix(t.Date), t.Reviewer, file, mergedFile, string(body))
}

func additionKey(a thread.Addition) string {
	return thread.NewKey(a.Change, a.Path, fmt.Sprint(a.Date.Unix(), a.Merged, a.Lines))
}

func (w *Writer) putAddition(record int64, a thread.Addition) error {
	key := additionKey(a)
	var stored bool
	err := w.tx.QueryRowContext(w.ctx, "SELECT EXISTS (SELECT 1 FROM additions WHERE key = ?)", key).Scan(&stored)
	if err != nil || stored || a.File == "" {
		return err
	}
	file, err := putFile(w.ctx, w.tx, w.source, a.Path, a.File)
	if err != nil {
		return err
	}
	lines, _ := json.Marshal(a.Lines) // numbers always marshal
	return w.exec("INSERT INTO additions (record, key, change, path, date, merged, lines, file) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		record, key, a.Change, a.Path, toUnix(a.Date), a.Merged, string(lines), file)
}
