package index

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// A reconciled is a reading as a generation holds it, without its quiet offers of reuse. Those may be
// thousands, and would take longer to read than a commit takes to review, so they have a file of their own.
type reconciled struct {
	store.Reading
	// Overruled has the positions of the reviews' lessons that are retired beside it.
	Overruled []int `json:"overruled,omitempty"`
}

func quietName(readingName string) string { return "quiet-" + readingName }

// addReading gives the generation the store's reading of a repository. It is a file of
// its own, named by its content, so that a new commit does not have the reviews mined again.
func (p *pointer) addReading(ctx context.Context, s *store.Store) (changed bool, _ error) {
	reading, err := s.Reading(ctx)
	if err != nil {
		return false, err
	}
	name := ""
	if reading != nil && len(reading.Lessons) > 0 {
		data, err := json.Marshal(reading)
		if err != nil {
			return false, err
		}
		name = fmt.Sprintf("reading-%.8x.json", sha256.Sum256(data))
	}
	if name == p.Reading {
		return false, nil
	}
	delete(p.Files, p.Reading)
	delete(p.Files, quietName(p.Reading))
	if p.Reading = name; name == "" {
		return true, nil
	}
	if err := p.writeReading(s.Dir(), reading); err != nil {
		return false, fmt.Errorf("index the repository's lessons: %w", err)
	}
	return true, errors.Join(p.record(s.Dir(), name), p.record(s.Dir(), quietName(name)))
}

func (p *pointer) writeReading(dir string, reading *store.Reading) error {
	var mined lesson.Collection
	if err := p.readJSON(dir, lessonsName, &mined); err != nil {
		return err
	}
	reconcile(mined.Lessons, reading.Lessons)
	r := reconciled{Reading: *reading}
	for i, l := range mined.Lessons {
		if l.Retired {
			r.Overruled = append(r.Overruled, i)
		}
	}
	var quiet []*lesson.Lesson
	r.Lessons = nil
	for _, l := range reading.Lessons {
		if l.Origin == lesson.FromReuse && l.Confidence() < rank.Threshold {
			quiet = append(quiet, l)
		} else {
			r.Lessons = append(r.Lessons, l)
		}
	}
	return errors.Join(p.writeJSON(dir, p.Reading, r), p.writeJSON(dir, quietName(p.Reading), quiet))
}

// reconcile retires the weaker of each two lessons that undo each other.
// What reviewers ask for is the strongest, then a migration, then a custom, and last a known point that nobody asked for.
func reconcile(mined, read []*lesson.Lesson) {
	isShown := func(l *lesson.Lesson) bool { return l.Confidence() >= rank.Threshold }
	var asked, unasked, migrations, customs []*lesson.Lesson
	for _, l := range mined {
		if l.Tally.Changes > 1 || l.Tally.Changes > 0 && isShown(l) {
			asked = append(asked, l)
		} else {
			unasked = append(unasked, l)
		}
	}
	for _, l := range read {
		if l.Origin == lesson.FromCustom {
			customs = append(customs, l)
		} else if l.Origin == lesson.FromMigration && isShown(l) {
			migrations = append(migrations, l)
		}
	}
	retire := func(weaker, stronger []*lesson.Lesson) {
		for _, l := range weaker {
			l.Retired = l.Retired || slices.ContainsFunc(stronger, func(other *lesson.Lesson) bool { return !other.Retired && other.Opposes(l) })
		}
	}
	retire(read, asked)
	retire(customs, migrations)
	retire(unasked, slices.Concat(migrations, customs))
}
