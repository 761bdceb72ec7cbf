// Package store keeps what was learned in one SQLite file. It is the only copy
// of a team's memory; indexes are derived from it. Readers and the one writer
// never block each other. It knows nothing of sources or of searching.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mattn/go-sqlite3"

	"github.com/ragrev/ragrev-lsp/internal/java/stub"
)

// DraftsFolder is where, in a store's folder, the answers of models are. They may quote threads, so forgetting removes it.
const DraftsFolder = "drafts"

const (
	// Version is the version of the schema, kept in SQLite's user_version.
	Version = 2
	// applicationID marks a SQLite file as a store: "rgrv".
	applicationID = 0x72677276
	fileName      = "store.sqlite"
)

//go:embed schema.sql
var schema string

// ErrNone is returned where nothing has been learned.
var ErrNone = errors.New("nothing learned yet")

// A Store is an open store. It may be used from several goroutines.
type Store struct {
	dir string
	db  *sql.DB
	// readOnly says why it could be opened only for reading, if so.
	readOnly error
	// stubs are by their rows, whose numbers are never used twice.
	stubs *lru.Cache[int64, *stub.File]
}

// Open opens the store in dir, or returns ErrNone.
func Open(ctx context.Context, dir string) (*Store, error) {
	if _, err := os.Stat(filepath.Join(dir, fileName)); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNone
	}
	s, err := open(ctx, dir, "", false)
	// SQLite's readers meet its writer in a file of their own, which a read-only folder
	// or a full disk has no place for. With no log to read, they can do without it.
	if log, _ := os.Stat(filepath.Join(dir, fileName+"-wal")); cannotWrite(err) && (log == nil || log.Size() == 0) {
		if s, _ := open(ctx, dir, "&immutable=1", false); s != nil {
			s.readOnly = err
			return s, nil
		}
	}
	return s, err
}

func hasCode(err error, codes ...sqlite3.ErrNo) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && slices.Contains(codes, failure.Code)
}

func cannotWrite(err error) bool {
	return hasCode(err, sqlite3.ErrReadonly, sqlite3.ErrCantOpen, sqlite3.ErrIoErr, sqlite3.ErrFull)
}

// Create opens the store in dir, and makes an empty one if there is none.
func Create(ctx context.Context, dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("make the store: %w", err)
	}
	return open(ctx, dir, "", true)
}

func open(ctx context.Context, dir, options string, create bool) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, fileName)
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_busy_timeout=30000&_foreign_keys=on&_txlock=immediate&_synchronous=FULL&_secure_delete=on&_stmt_cache_size=32" + options,
	}
	db, err := sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, db: db}
	s.stubs, _ = lru.New[int64, *stub.File](maxStubs) // fails only for a bad size
	if err := s.prepare(ctx, create); err != nil {
		_ = db.Close()
		if errors.Is(err, ErrNone) {
			return nil, err
		}
		return nil, fmt.Errorf("store %s: %w", path, err)
	}
	return s, nil
}

// prepare checks that the file is a store of this version, or an earlier one, before anything is written to it.
func (s *Store) prepare(ctx context.Context, create bool) error {
	var application, version, tables int
	err := s.db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case hasCode(err, sqlite3.ErrCorrupt, sqlite3.ErrNotADB):
		return fmt.Errorf("%w; move it away and run `ragrev-lsp learn` to make a new one", err)
	case err != nil:
		return err
	case tables == 0 && !create:
		return ErrNone
	case tables == 0:
		if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
		return s.update(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s; %s; PRAGMA application_id = %d", schema, addWorlds, applicationID))
			return errors.Join(err, touch(ctx, tx))
		})
	case application != applicationID:
		return errors.New("this database belongs to another program")
	case version > Version:
		return fmt.Errorf("made by a newer ragrev-lsp (format %d; this one reads up to %d); upgrade to use it", version, Version)
	}
	return nil
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) update(ctx context.Context, change func(*sql.Tx) error) error {
	if s.readOnly != nil {
		return s.readOnly
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

func affected(result sql.Result) int {
	n, _ := result.RowsAffected() // SQLite always knows
	return int(n)
}

// touch records that the content has changed, which makes every index stale.
func touch(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, "UPDATE state SET revision = ?", strings.ToLower(rand.Text()[:12]))
	return err
}

// Revision returns a value that differs whenever the content does, readings aside.
func (s *Store) Revision(ctx context.Context) (revision string, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT revision FROM state").Scan(&revision)
	return revision, err
}

// Until returns the day from which the store shows nothing, or the zero time.
func (s *Store) Until(ctx context.Context) (time.Time, error) {
	var until sql.NullInt64
	err := s.db.QueryRowContext(ctx, "SELECT until FROM state").Scan(&until)
	return fromUnix(until), err
}

// SetUntil hides from every reader what was not known before until. Nothing is
// removed: the zero time shows it all again.
func (s *Store) SetUntil(ctx context.Context, until time.Time) error {
	if old, err := s.Until(ctx); err != nil || old.Equal(until) {
		return err
	}
	return s.update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE state SET until = ?", toUnix(until))
		return errors.Join(err, touch(ctx, tx))
	})
}

// visible is the condition on a row's date that SetUntil asks for.
const visible = "(SELECT until IS NULL OR date < until FROM state)"

func toUnix(t time.Time) sql.NullInt64 { return sql.NullInt64{Int64: t.Unix(), Valid: !t.IsZero()} }

func fromUnix(n sql.NullInt64) time.Time {
	if !n.Valid {
		return time.Time{}
	}
	return time.Unix(n.Int64, 0).UTC()
}
