package review

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/stamp"
	"github.com/ragrev/ragrev-lsp/internal/java/generated"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// teamRules are the team's settings and its baseline.
type teamRules struct {
	config.Team
	baseline suppress.Baseline
	presence func(path string) config.Presence
	covers   func(path string) bool
}

func (e *Engine) checkout() config.Checkout {
	return config.Checkout{Root: e.opts.Root, Repo: e.opts.Repo, Confined: e.opts.Confined}
}

// rules returns what can be read of the team's rules, and warns of the rest.
func (e *Engine) rules() teamRules {
	c := e.checkout()
	if c.Root == "" {
		return teamRules{presence: func(string) config.Presence { return config.Gone }, covers: func(string) bool { return true }}
	}
	return e.rulesCache.get(func() teamRules {
		team, err := config.LoadTeam(c)
		e.warnOf(err)
		entries, err := suppress.ReadBaseline(c)
		e.warnOf(err)
		baseline := suppress.NewBaseline(c, entries)
		if e.opts.IsOneRun {
			baseline = baseline.Remembering()
		}
		return teamRules{team, baseline, c.Presences(), team.Coverage()}
	}, c.Sources(config.TeamFile, suppress.BaselineFile)...)
}

// A fileCache holds a value until one of the files that it was read from changes.
type fileCache[T any] struct {
	mu sync.Mutex
	// stamps is nil until the value has been read.
	stamps []stamp.Stamp
	value  T
}

func (c *fileCache[T]) get(read func() T, paths ...string) T {
	now := make([]stamp.Stamp, len(paths))
	for i, path := range paths {
		now[i] = stamp.Of(path)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stamps == nil || !slices.EqualFunc(c.stamps, now, stamp.Stamp.Holds) {
		c.value = read()
	}
	c.stamps = now
	return c.value
}

// severityOfLesson returns the severity that the team chose for a lesson, under any of its IDs.
func (r teamRules) severityOfLesson(l *lesson.Lesson) Severity {
	severity := r.LessonSeverity[l.ID]
	for _, alias := range l.Aliases {
		severity = cmp.Or(severity, r.LessonSeverity[alias])
	}
	return Severity(severity)
}

// severityOf returns the severity that the team chose for a category, or for all.
func (r teamRules) severityOf(c lesson.Category) Severity {
	return Severity(cmp.Or(r.CategorySeverity[string(c)], r.Severity))
}

// warnOfUnknownLessons names the settings that have no effect, as when learning
// has replaced a lesson. Before anything is learned, that is to be expected.
func (e *Engine) warnOfUnknownLessons(r teamRules) {
	if e.team == nil {
		return
	}
	for _, id := range slices.Concat(r.Mute, slices.Sorted(maps.Keys(r.LessonSeverity))) {
		named := func(l *lesson.Lesson) bool { return l.HasID(id) }
		has := func(x *index.Index) bool { return slices.ContainsFunc(x.Lessons.Lessons, named) }
		if !slices.ContainsFunc(e.lessonMemories(e.written()), has) && !slices.ContainsFunc(starter.Lessons().Lessons, named) {
			e.warn("%s names the lesson %q, which this memory does not have; learn again, or take its new ID from `ragrev-lsp lessons --all`", config.TeamFile, id)
		}
	}
}

func (r teamRules) leavesOut(path, content string) bool {
	return !r.covers(path) || generated.Is(content)
}

// LeavesOut reports whether a file is generated, or excluded by the team.
// Check says nothing of such a file, unless its scope is Named.
func (e *Engine) LeavesOut(path, content string) bool { return e.rules().leavesOut(path, content) }
