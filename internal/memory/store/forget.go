package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

// A Kind is a kind of thing that can be forgotten.
type Kind string

// The kinds. A thread is named by its key or its link.
const (
	KindSource Kind = "source"
	KindThread Kind = "thread"
	KindPerson Kind = "person"
)

// ErrUnknown is returned for a name that the store has never known.
var ErrUnknown = errors.New("not in the memory")

// Removed counts what was taken out of the store.
type Removed struct {
	Threads   int `json:"threads"`
	Additions int `json:"additions"`
	// Lessons are those of a repository's code and commits.
	Lessons int `json:"lessons,omitempty"`
}

// tombstone stands for something forgotten, without naming it.
func tombstone(kind Kind, name string) string {
	if kind == KindPerson {
		name = strings.ToLower(name)
	}
	return thread.NewKey(string(kind), name)
}

// additionTombstone stands for all that a change added to a file, as reviewed and as merged.
func additionTombstone(change, path string) string { return thread.NewKey("addition", change, path) }

// Forgotten reports whether Forget was called with this kind and name.
func (s *Store) Forgotten(ctx context.Context, kind Kind, name string) (forgotten bool, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM forgotten WHERE hash = ?1 AND cause = ?1)", tombstone(kind, name)).Scan(&forgotten)
	return forgotten, err
}

// Forget removes a source, a thread or a person's threads, hidden ones too, and
// keeps them from being stored again, from whichever source. With a thread go
// the additions of its change to its file, which would otherwise look as if
// they had passed review. Forgetting twice is no error. The bytes stay in the
// file until Scrub.
func (s *Store) Forget(ctx context.Context, kind Kind, name string) (removed Removed, err error) {
	again, err := s.Forgotten(ctx, kind, name)
	if err != nil {
		return removed, err
	}
	err = s.update(ctx, func(tx *sql.Tx) error {
		f := forgetting{ctx: ctx, tx: tx, cause: tombstone(kind, name), files: map[[2]string]bool{}}
		found, err := f.find(kind, name)
		lessons, hasReading := 0, false
		if err == nil && kind == KindSource {
			lessons, hasReading, err = forgetReading(ctx, tx, name, f.cause)
		}
		if err != nil {
			return err
		} else if !found && !hasReading && !again {
			return ErrUnknown
		}
		if removed, err = f.remove(); err == nil && kind == KindSource {
			removed.Lessons = lessons
			_, err = tx.ExecContext(ctx, "DELETE FROM sources WHERE name = ?", name)
		}
		if err != nil {
			return err
		}
		return errors.Join(sweepFiles(ctx, tx), touch(ctx, tx))
	})
	return removed, err
}

// A forgetting is what one call of Forget removes.
type forgetting struct {
	ctx   context.Context
	tx    *sql.Tx
	cause string

	people  []string           // by every name that their threads had
	threads []string           // by key
	files   map[[2]string]bool // whose additions go, by change and path
}

func (f *forgetting) find(kind Kind, name string) (found bool, err error) {
	switch {
	case name == "":
	case kind == KindSource:
		const records = "record IN (SELECT r.id FROM records r JOIN sources s ON s.id = r.source WHERE s.name = ?)"
		err = errors.Join(
			f.tx.QueryRowContext(f.ctx, "SELECT EXISTS (SELECT 1 FROM sources WHERE name = ?)", name).Scan(&found),
			f.collect("SELECT key, '', '' FROM threads WHERE "+records, name),
			f.collect("SELECT '', change, path FROM additions WHERE "+records, name))
	case kind == KindPerson:
		err = f.findPerson()
	case kind == KindThread:
		// A "same here" holds a copy of the comment that it means, without its suggestion.
		err = f.collect(`WITH named AS MATERIALIZED (SELECT id, reviewer, body FROM threads WHERE key = ?1 OR body ->> 'url' = ?1) `+
			threadFacts+`t WHERE EXISTS (SELECT 1 FROM named n WHERE n.id = t.id OR n.reviewer = t.reviewer
				AND t.body ->> 'verbatim' IS NOT NULL AND n.body ->> 'verbatim' IS NULL AND t.body ->> 'change' IS n.body ->> 'change'
				AND instr(n.body ->> 'comment', t.body ->> 'comment') > 0)`, name)
	}
	return found || len(f.threads) > 0, err
}

// findPerson goes by the name that threads show, and by the account that it stands for.
func (f *forgetting) findPerson() error {
	err := each(f.ctx, f.tx, func(rows *sql.Rows) error {
		var name, account string
		err := rows.Scan(&name, &account)
		// SQLite folds the case of ASCII only.
		if tombstone(KindPerson, name) == f.cause || tombstone(KindPerson, account) == f.cause {
			f.people = append(f.people, name, account)
		}
		return err
	}, "SELECT DISTINCT reviewer, "+signedAs+" FROM threads")
	if err != nil || len(f.people) == 0 {
		return err
	}
	spellings, _ := json.Marshal(f.people) // strings always marshal
	return f.collect(threadFacts+"WHERE reviewer IN (SELECT value FROM json_each(?))", string(spellings))
}

const threadFacts = "SELECT key, coalesce(body ->> 'change', ''), coalesce(body ->> 'path', '') FROM threads "

// collect takes rows of a thread's key, a change and a path, any of which may be empty.
func (f *forgetting) collect(query string, args ...any) error {
	return each(f.ctx, f.tx, func(rows *sql.Rows) error {
		var key, change, path string
		err := rows.Scan(&key, &change, &path)
		if key != "" {
			f.threads = append(f.threads, key)
		}
		if change != "" || path != "" {
			f.files[[2]string{change, path}] = true
		}
		return err
	}, query, args...)
}

func (f *forgetting) remove() (removed Removed, err error) {
	hashes, files := []string{f.cause}, [][2]string{}
	for _, name := range f.people {
		hashes = append(hashes, tombstone(KindPerson, name))
	}
	for _, key := range f.threads {
		hashes = append(hashes, tombstone(KindThread, key))
	}
	for file := range f.files {
		hashes, files = append(hashes, additionTombstone(file[0], file[1])), append(files, file)
	}
	exec := func(query string, list any, args ...any) int {
		if err != nil {
			return 0
		}
		data, _ := json.Marshal(list) // strings always marshal
		var result sql.Result
		if result, err = f.tx.ExecContext(f.ctx, query, append(args, string(data))...); err != nil {
			return 0
		}
		return affected(result)
	}
	exec("INSERT OR IGNORE INTO forgotten SELECT value, ? FROM json_each(?)", hashes, f.cause)
	removed.Threads = exec("DELETE FROM threads WHERE key IN (SELECT value FROM json_each(?))", f.threads)
	removed.Additions = exec("DELETE FROM additions WHERE (change, path) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))", files)
	return removed, err
}

// Allow undoes the ban that Forget made under the same kind and name, and has
// every source read in full again, since it is not known which held what.
func (s *Store) Allow(ctx context.Context, kind Kind, name string) error {
	return s.update(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, "DELETE FROM forgotten WHERE cause = ?", tombstone(kind, name))
		if err != nil {
			return err
		} else if affected(result) == 0 {
			return ErrUnknown
		}
		_, err = tx.ExecContext(ctx, "UPDATE records SET version = ''; UPDATE sources SET cursor = ''")
		return err
	})
}

// Scrub rewrites the file and empties its log, so that neither holds anything that was removed.
func (s *Store) Scrub(ctx context.Context) error {
	if _, err := s.db.ExecContext(ctx, "VACUUM"); err != nil {
		return fmt.Errorf("rewrite the store in %s, which needs twice its size in free space: %w", s.dir, err)
	}
	var busy bool
	var pages, moved int
	if err := s.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil || !busy {
		return err
	}
	return errors.New("another process is in a long read of the store, which keeps removed data in its log; run the command again when it has ended")
}
