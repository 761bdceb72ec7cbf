package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"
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
	stubs    map[[16]byte]int64 // the rows of those that were stored, by their sums
	tx       *preparedTx
	timer    *time.Timer
	failure  error
}

// A preparedTx compiles each statement once. The driver does not do so for one that writes, while foreign keys are checked.
type preparedTx struct {
	*sql.Tx
	statements map[string]*sql.Stmt
}

func (tx *preparedTx) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if statement = tx.statements[query]; statement == nil {
		statement, err = tx.PrepareContext(ctx, query)
		tx.statements[query] = statement
	}
	return statement, err
}

func (tx *preparedTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := tx.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (tx *preparedTx) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, err := tx.prepare(ctx, query)
	if err != nil {
		return tx.Tx.QueryRowContext(ctx, query, args...) // only it can make a row that has the error
	}
	return statement.QueryRowContext(ctx, args...)
}

// A Tally says what became of a record's threads.
type Tally struct{ Added, Duplicate, Forgotten int }

// NewWriter returns a Writer for the named source. Close it to keep the last records.
func (s *Store) NewWriter(ctx context.Context, name string) (*Writer, error) {
	w := &Writer{ctx: context.WithoutCancel(ctx), store: s, name: name, versions: map[string]string{}, stubs: map[[16]byte]int64{}}
	err := s.db.QueryRowContext(ctx, "SELECT id, cursor FROM sources WHERE name = ?", name).Scan(&w.source, &w.cursor)
	if errors.Is(err, sql.ErrNoRows) {
		return w, nil
	} else if err != nil {
		return nil, err
	}
	return w, each(ctx, s.db, func(rows *sql.Rows) error {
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

// Remember marks the source as one that Remembered returns.
func (w *Writer) Remember() error {
	return w.write(func() error { return w.exec("UPDATE sources SET remembered = 1 WHERE id = ?", w.source) })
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
		var tx *sql.Tx
		if tx, err = w.store.db.BeginTx(w.ctx, nil); err != nil {
			w.failure = w.wrap(err)
			return w.failure
		}
		w.tx = &preparedTx{tx, map[string]*sql.Stmt{}}
		w.timer = time.AfterFunc(commitAfter, func() { _ = w.Close() }) // the next call reports a failure
		err = upgrade(w.ctx, tx)
	}
	if err == nil && w.source == 0 {
		err = w.tx.QueryRowContext(w.ctx, "INSERT INTO sources (name) VALUES (?) RETURNING id", w.name).Scan(&w.source)
	}
	if err == nil {
		err = change()
	}
	if err != nil {
		w.timer.Stop()
		_ = w.tx.Rollback()
		w.failure, w.tx = w.wrap(err), nil
	}
	return w.failure
}
