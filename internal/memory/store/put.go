package store

import (
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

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
			return touch(w.ctx, w.tx.Tx)
		}
		return nil
	})
	return tally, err
}

// Retain removes the source's records whose keys are not in keep, and returns how many.
func (w *Writer) Retain(keep map[string]bool) (removed int, err error) {
	err = w.write(func() error {
		for key := range w.versions {
			if keep[key] {
				continue
			}
			if err := w.exec("DELETE FROM records WHERE source = ? AND key = ?", w.source, key); err != nil {
				return err
			}
			delete(w.versions, key)
			removed++
		}
		if removed == 0 {
			return nil
		}
		clear(w.stubs)
		return errors.Join(sweepFiles(w.ctx, w.tx.Tx), touch(w.ctx, w.tx.Tx))
	})
	return removed, err
}

// prune removes what an earlier version of the record had and this one has not.
func (w *Writer) prune(id int64, record thread.Record) (removed bool, err error) {
	keys := []string{}
	for _, t := range record.Threads {
		keys = append(keys, t.Key)
	}
	for _, addition := range record.Additions {
		keys = append(keys, addition.Key())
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
		removed = removed || affected(result) > 0
	}
	return removed, nil
}

func (w *Writer) putThread(record int64, t thread.Thread, partial bool, tally *Tally) error {
	var forgotten bool
	var id, owner, oldFile sql.NullInt64
	var oldBody sql.NullString
	err := w.tx.QueryRowContext(w.ctx, `SELECT EXISTS (SELECT 1 FROM forgotten WHERE hash IN (?, ?)), id, record, file, body
		FROM state LEFT JOIN threads ON key = ?`, tombstone(KindThread, t.Key), tombstone(KindPerson, t.Reviewer), t.Key).
		Scan(&forgotten, &id, &owner, &oldFile, &oldBody)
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
		if partial && knowsMore(&old, &t, oldFile.Valid && t.File == "") {
			return nil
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
	world, err := w.putWorld(t.World)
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
	err = w.exec(`INSERT INTO threads (id, record, key, date, reviewer, file, merged_file, world, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET date = excluded.date, reviewer = excluded.reviewer, file = excluded.file,
			merged_file = excluded.merged_file, world = excluded.world, body = excluded.body`,
		id, record, t.Key, toUnix(t.Date), t.Reviewer, file, mergedFile, world, string(body))
	if err != nil || t.Embedding == nil {
		return err
	}
	return w.putEmbedding(t.Key, t.Embedding)
}

// knowsMore reports whether a stored thread has something that a partial reading of it lacks.
func knowsMore(stored, read *thread.Thread, lacksFile bool) bool {
	lacksReplies := len(stored.Replies) > len(read.Replies)
	if stored.Revision == nil {
		hasNews := read.Revision != nil || len(read.Replies) > len(stored.Replies)
		return !hasNews && (lacksReplies || lacksFile)
	}
	return read.Revision == nil || lacksReplies || lacksFile
}

// putEmbedding never mixes encoders or lengths, since one index covers all vectors.
func (w *Writer) putEmbedding(key string, e *thread.Embedding) error {
	return w.exec(`INSERT OR IGNORE INTO vectors (thread, encoder, method, lines) SELECT id, ?1, ?2, ?3 FROM threads
		WHERE key = ?4 AND coalesce((SELECT encoder = ?1 AND length(method) = length(?2) FROM vectors ORDER BY id DESC LIMIT 1), 1)`,
		e.Encoder, PackFloats(e.Method), PackFloats(e.Lines), key)
}

func (w *Writer) putAddition(record int64, a thread.Addition) error {
	key := a.Key()
	var unwanted bool
	err := w.tx.QueryRowContext(w.ctx, `SELECT EXISTS (SELECT 1 FROM additions WHERE key = ? AND record != ?)
		OR EXISTS (SELECT 1 FROM forgotten WHERE hash = ?)`, key, record, additionTombstone(a.Change, a.Path)).Scan(&unwanted)
	if err != nil || unwanted || a.File == "" {
		return err
	}
	file, err := putFile(w.ctx, w.tx, w.source, a.Path, a.File)
	if err != nil {
		return err
	}
	world, err := w.putWorld(a.World)
	if err != nil {
		return err
	}
	lines, _ := json.Marshal(a.Lines) // numbers always marshal
	return w.exec(`INSERT INTO additions (record, key, change, path, date, merged, lines, file, world) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (key) DO UPDATE SET file = excluded.file, world = excluded.world`,
		record, key, a.Change, a.Path, toUnix(a.Date), a.Merged, string(lines), file, world)
}
