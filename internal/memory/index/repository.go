package index

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// addReading gives the generation the store's reading of a repository. It is a file of
// its own, named by its content, so that a new commit does not have the reviews mined again.
func (p *pointer) addReading(ctx context.Context, s *store.Store) (changed bool, _ error) {
	reading, err := s.Reading(ctx)
	if err != nil {
		return false, err
	}
	name, data := "", []byte(nil)
	if reading != nil && len(reading.Lessons) > 0 {
		if data, err = json.Marshal(reading); err != nil {
			return false, err
		}
		name = fmt.Sprintf("repository-%.8x.json", sha256.Sum256(data))
	}
	if name == p.Reading {
		return false, nil
	}
	delete(p.Files, p.Reading)
	if p.Reading = name; name == "" {
		return true, nil
	}
	if err := safefile.Write(p.path(s.Dir(), name), data, 0o644); err != nil {
		return false, fmt.Errorf("index the repository's lessons: %w", err)
	}
	return true, p.record(s.Dir(), name)
}

// reconcile returns the lessons of reviews and then those of a repository, having retired the weaker of each two that undo each
// other. What reviewers ask for is the strongest, then a migration, then a custom, and last a known point that nobody asked for.
func reconcile(mined, read []*lesson.Lesson) []*lesson.Lesson {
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
	return slices.Concat(mined, read)
}
