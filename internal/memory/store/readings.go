package store

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

//go:embed readings.sql
var addReadings string

// ReadingVersion is the format of a Reading, its lessons included.
const ReadingVersion = 1

// A Reading is what was learned from a repository's code and commits. Unlike the lessons of
// reviews, it cannot be learned again from the store. It names no author.
type Reading struct {
	Version int `json:"version"`
	// Key is equal for two readings that were made of the same input by the same learners. It is empty if one failed.
	Key string `json:"key,omitempty"`
	// Commit is the one that was read, or empty if there was none, and Date when it was made.
	Commit    string    `json:"commit,omitempty"`
	Date      time.Time `json:"date,omitzero"`
	Files     int       `json:"files"`
	Commits   int       `json:"commits"`
	IsShallow bool      `json:"shallow,omitempty"`
	// Sketch has the lowest hashes of the files' paths, most of which two readings of one project share.
	Sketch []uint32 `json:"sketch,omitempty"`
	// CommitPage and FilePage are empty, or are as in forge.Links.
	CommitPage string `json:"commit_page,omitempty"`
	FilePage   string `json:"file_page,omitempty"`
	// Notes say what could not be learned.
	Notes   []string         `json:"notes,omitempty"`
	Lessons []*lesson.Lesson `json:"lessons"`
}

func (r *Reading) isOfSameProject(other *Reading) bool {
	shared := slices.DeleteFunc(slices.Clone(r.Sketch), func(hash uint32) bool { return !slices.Contains(other.Sketch, hash) })
	return 2*len(shared) > len(r.Sketch)
}

func hasReadings(ctx context.Context, db querier) (has bool, err error) {
	err = db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'readings')").Scan(&has)
	return has, err
}

// firstReading returns nil if no row meets a condition. One of a newer format is passed over.
func (s *Store) firstReading(ctx context.Context, condition string) (*Reading, error) {
	if has, err := hasReadings(ctx, s.db); err != nil || !has {
		return nil, err
	}
	all, err := collect(stream(ctx, s.db, func(rows *sql.Rows) (r *Reading, err error) {
		var body []byte
		if err = rows.Scan(&body); err == nil {
			err = json.Unmarshal(body, &r)
		}
		return r, err
	}, "SELECT body FROM readings WHERE body ->> 'version' <= ? AND "+condition+" ORDER BY date DESC, name LIMIT 1", ReadingVersion))
	if len(all) == 0 {
		return nil, err
	}
	return all[0], err
}

// OwnReading returns what SetOwnReading was last given, hidden or not, or nil.
func (s *Store) OwnReading(ctx context.Context) (*Reading, error) { return s.firstReading(ctx, "own") }

// Reading returns the one that is in use, or nil. That is the store's own, unless it found no
// code, or is of a shallow clone while an export has brought the same project's whole history.
func (s *Store) Reading(ctx context.Context) (*Reading, error) {
	own, err := s.firstReading(ctx, "own AND "+visible)
	hasCode := own != nil && own.Files > 0
	if err != nil || hasCode && !own.IsShallow {
		return own, err
	}
	brought, err := s.firstReading(ctx, "NOT own AND "+visible)
	if brought == nil || hasCode && (brought.IsShallow || !own.isOfSameProject(brought)) {
		return own, err
	}
	return brought, nil
}

// ReadingNames returns the names under which readings can be forgotten.
func (s *Store) ReadingNames(ctx context.Context) ([]string, error) {
	if has, err := hasReadings(ctx, s.db); err != nil || !has {
		return nil, err
	}
	return column(ctx, s.db, "SELECT name FROM readings ORDER BY name")
}

// SetOwnReading replaces what was learned from a repository on this machine. The threads' revision stays as it is.
func (s *Store) SetOwnReading(ctx context.Context, gitDir string, r *Reading) error {
	return s.update(ctx, func(tx *sql.Tx) error {
		if err := upgrade(ctx, tx); err != nil {
			return err
		}
		return putReading(ctx, tx, gitDir, true, r)
	})
}

// PutReading replaces the reading that the source has brought. Nil removes it, and so does one of a project that was forgotten.
func (w *Writer) PutReading(r *Reading) (isForgotten bool, err error) {
	err = w.write(func() (err error) {
		if r != nil {
			if isForgotten, err = isOfForgottenProject(w.ctx, w.tx.Tx, r.Sketch); err != nil {
				return err
			}
		}
		if r == nil || isForgotten {
			_, err = dropReading(w.ctx, w.tx.Tx, w.name)
			return err
		}
		return putReading(w.ctx, w.tx.Tx, w.name, false, r)
	})
	return isForgotten, err
}

func putReading(ctx context.Context, tx *sql.Tx, name string, isOwn bool, r *Reading) error {
	body, err := json.Marshal(r)
	if err == nil {
		_, err = tx.ExecContext(ctx, addReadings)
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, "DELETE FROM readings WHERE name = ? OR own AND ?", name, isOwn)
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, "INSERT INTO readings VALUES (?, ?, ?, ?)", name, isOwn, toUnix(r.Date), string(body))
	}
	return err
}

// A droppedReading is what is known of one that has been removed.
type droppedReading struct {
	lessons int
	sketch  []uint32
}

// dropReading returns nil if there is none of that name.
func dropReading(ctx context.Context, tx *sql.Tx, name string) (dropped *droppedReading, err error) {
	if has, err := hasReadings(ctx, tx); err != nil || !has {
		return nil, err
	}
	err = each(ctx, tx, func(rows *sql.Rows) error {
		var sketch []byte
		dropped = &droppedReading{}
		if err := rows.Scan(&dropped.lessons, &sketch); err != nil {
			return err
		}
		return json.Unmarshal(sketch, &dropped.sketch)
	}, "DELETE FROM readings WHERE name = ? RETURNING coalesce(json_array_length(body, '$.lessons'), 0), coalesce(body -> 'sketch', '[]')", name)
	return dropped, err
}

// forgetReading removes a reading, with those of the same project that exports have brought, and keeps exports from bringing another.
func forgetReading(ctx context.Context, tx *sql.Tx, name, cause string) (lessons int, found bool, err error) {
	dropped, err := dropReading(ctx, tx, name)
	if err != nil || dropped == nil {
		return 0, false, err
	}
	if _, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO forgotten SELECT value, ? FROM json_each(?)", cause, sketchTombstones(dropped.sketch)); err != nil {
		return 0, false, err
	}
	lessons = dropped.lessons
	sketch, _ := json.Marshal(dropped.sketch) // numbers always marshal
	err = each(ctx, tx, func(rows *sql.Rows) error {
		var more int
		err := rows.Scan(&more)
		lessons += more
		return err
	}, `DELETE FROM readings WHERE NOT own AND json_array_length(body, '$.sketch') <
		2 * (SELECT count(*) FROM json_each(body, '$.sketch') WHERE value IN (SELECT value FROM json_each(?)))
		RETURNING coalesce(json_array_length(body, '$.lessons'), 0)`, string(sketch))
	return lessons, true, err
}

// sketchTombstones returns, as JSON, what stands for a project once it is forgotten. An export does not say where it was read.
func sketchTombstones(sketch []uint32) string {
	hashes := []string{}
	for _, hash := range sketch {
		hashes = append(hashes, thread.NewKey("sketch", strconv.FormatUint(uint64(hash), 10)))
	}
	list, _ := json.Marshal(hashes) // strings always marshal
	return string(list)
}

func isOfForgottenProject(ctx context.Context, tx *sql.Tx, sketch []uint32) (is bool, err error) {
	err = tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM forgotten WHERE hash IN (SELECT value FROM json_each(?)) GROUP BY cause HAVING 2 * count(*) > ?)`,
		sketchTombstones(sketch), len(sketch)).Scan(&is)
	return is, err
}
