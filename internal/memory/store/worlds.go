package store

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"errors"

	"github.com/ragrev/ragrev-lsp/internal/java/stub"
)

// maxStubs is how many stubs a Store keeps ready. Most are in many worlds.
const maxStubs = 3000

//go:embed worlds.sql
var addWorlds string

// hasWorlds is false for a store of format 1, which is read as it is.
func hasWorlds(ctx context.Context, db querier) (has bool, err error) {
	err = db.QueryRowContext(ctx, "SELECT user_version >= 2 FROM pragma_user_version").Scan(&has)
	return has, err
}

// upgrade gives a store this version's format. It is called only to change the
// content, so that reviewing never locks an older program out of a store.
func upgrade(ctx context.Context, tx *sql.Tx) error {
	has, err := hasWorlds(ctx, tx)
	if err == nil && !has {
		_, err = tx.ExecContext(ctx, addWorlds)
	}
	return err
}

// worldColumn returns what to select for the world of a thread or an addition.
func (s *Store) worldColumn(ctx context.Context) string {
	if has, err := hasWorlds(ctx, s.db); err == nil && !has { // the query meets any error again
		return "NULL"
	}
	return "world"
}

// putWorld stores a set and returns its row, which is NULL for nil.
func (w *Writer) putWorld(set *stub.Set) (id sql.NullInt64, err error) {
	if set == nil {
		return id, nil
	}
	digest := set.Digest()
	err = w.tx.QueryRowContext(w.ctx, "SELECT id FROM worlds WHERE source = ? AND digest = ?", w.source, digest).Scan(&id)
	if !errors.Is(err, sql.ErrNoRows) {
		return id, err
	}
	rows := make([]int64, len(set.Files))
	for i, f := range set.Files {
		if rows[i], err = w.putStub(f); err != nil {
			return id, err
		}
	}
	list, _ := json.Marshal(rows) // numbers always marshal
	err = w.tx.QueryRowContext(w.ctx, "INSERT INTO worlds (source, digest, java_release, stubs) VALUES (?, ?, ?, ?) RETURNING id",
		w.source, digest, set.Release, string(list)).Scan(&id)
	return id, err
}

func (w *Writer) putStub(f *stub.File) (id int64, err error) {
	if id = w.stubs[f.Sum]; id != 0 {
		return id, nil
	}
	// The line end keeps an empty stub from being no file, and the name has stubs kept as differences from each other.
	file, err := putFile(w.ctx, w.tx, w.source, f.Path+" stub", f.Text+"\n")
	if err != nil {
		return 0, err
	}
	err = w.tx.QueryRowContext(w.ctx, `INSERT INTO stubs (source, path, file) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET path = path RETURNING id`, w.source, f.Path, file).Scan(&id)
	w.stubs[f.Sum] = id
	return id, err
}

func (s *Store) getWorld(ctx context.Context, id sql.NullInt64) (*stub.Set, error) {
	if !id.Valid {
		return nil, nil
	}
	set := &stub.Set{}
	var list []byte
	if err := s.db.QueryRowContext(ctx, "SELECT java_release, stubs FROM worlds WHERE id = ?", id).Scan(&set.Release, &list); err != nil {
		return nil, err
	}
	var rows []int64
	if json.Unmarshal(list, &rows) != nil {
		return nil, errDamaged
	}
	for _, row := range rows {
		f, err := s.getStub(ctx, row)
		if err != nil {
			return nil, err
		}
		set.Files = append(set.Files, f)
	}
	return set, nil
}

func (s *Store) getStub(ctx context.Context, row int64) (*stub.File, error) {
	if f, isKept := s.stubs.Get(row); isKept {
		return f, nil
	}
	var path string
	var file sql.NullInt64
	if err := s.db.QueryRowContext(ctx, "SELECT path, file FROM stubs WHERE id = ?", row).Scan(&path, &file); err != nil {
		return nil, err
	}
	text, err := getFile(ctx, s.db, file)
	if err != nil {
		return nil, err
	}
	f := stub.NewFile(path, text[:max(len(text)-1, 0)])
	s.stubs.Add(row, f)
	return f, nil
}

// sweepWorlds removes the worlds and the stubs that nothing uses.
func sweepWorlds(ctx context.Context, tx *sql.Tx) error {
	if err := upgrade(ctx, tx); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM worlds WHERE id NOT IN (SELECT world FROM threads WHERE world IS NOT NULL
		UNION SELECT world FROM additions WHERE world IS NOT NULL)`)
	if err == nil {
		_, err = tx.ExecContext(ctx, "DELETE FROM stubs WHERE id NOT IN (SELECT value FROM worlds, json_each(worlds.stubs))")
	}
	return err
}
