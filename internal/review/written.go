package review

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

// lookShare keeps a run over many files from spending more than one part in so many on seeing whether rules have changed.
const lookShare = 20

// written is what a team has said itself: its rules, and the lessons that it has switched on.
type written struct {
	// memory has a lesson for each of them, and is nil if there are none.
	memory *index.Index
	rules  map[*lesson.Lesson]*rules.Rule
	// replaced are the other memories' lessons that were switched on, and opposed those that ask for the reverse of one here.
	replaced, opposed map[*lesson.Lesson]bool
	// starter has the lessons of the starter memory of which the team has no copy.
	starter *lesson.Set
	// evidence has the []Evidence of each *lesson.Rule, of any memory, that has made a finding.
	evidence sync.Map
}

// A writtenCache holds what is written until a rule, a setting or the memory changes.
type writtenCache struct {
	files fileCache[*[]*rules.Rule]

	mu       sync.Mutex
	nextLook time.Time
	// value was made of loaded, team and enabled.
	value   *written
	loaded  *[]*rules.Rule
	team    *index.Index
	enabled []string
}

// written returns what can be read of it, and warns of the rest. It must be called with the index acquired.
func (e *Engine) written() *written {
	c, enabled := &e.writtenCache, e.rules().Enable
	c.mu.Lock()
	defer c.mu.Unlock()
	loaded := c.loaded
	switch start := time.Now(); {
	case e.opts.Trial != nil && loaded == nil:
		loaded, enabled = &[]*rules.Rule{e.opts.Trial}, nil
	case e.opts.Trial != nil:
		return c.value
	case e.opts.Root == "":
	case e.opts.NeverWait || !start.Before(c.nextLook): // an editor asks only once after each change
		loaded = c.files.get(e.loadRules, rules.Sources(e.checkout())...)
		if loaded == c.loaded {
			c.nextLook = start.Add(min(lookShare*time.Since(start), 100*time.Millisecond))
		}
	}
	if c.value == nil || loaded != c.loaded || e.team != c.team || !slices.Equal(enabled, c.enabled) {
		c.value, c.loaded, c.team, c.enabled = e.newWritten(loaded, enabled), loaded, e.team, enabled
	}
	return c.value
}

func (e *Engine) loadRules() *[]*rules.Rule {
	sound, faults := rules.Load(e.checkout())
	for _, fault := range faults {
		e.warnOf(fault)
	}
	return &sound
}

func (e *Engine) newWritten(loaded *[]*rules.Rule, enabled []string) *written {
	w := &written{rules: map[*lesson.Lesson]*rules.Rule{}, replaced: map[*lesson.Lesson]bool{}, opposed: map[*lesson.Lesson]bool{}}
	if e.starter != nil {
		w.starter = lesson.NewSet(slices.DeleteFunc(slices.Clone(e.starter.Lessons.Lessons), func(l *lesson.Lesson) bool { return e.teamsCopyOf(l) != nil }))
	}
	var lessons []*lesson.Lesson
	if loaded != nil {
		for _, r := range *loaded {
			lessons, w.rules[r.Lesson] = append(lessons, r.Lesson), r
		}
	}
	for _, id := range enabled {
		named := e.enablable(id)
		if len(named) == 0 && len(lesson.Named(starter.Lessons().Lessons, id)) == 0 {
			e.warn("%s switches on %q, which is no lesson of this memory and no point of `ragrev-lsp teach --points`", config.TeamFile, id)
		}
		for _, l := range named {
			if !w.replaced[l] {
				lessons, w.replaced[l] = append(lessons, switchedOn(l)), true
			}
		}
	}
	if len(lessons) == 0 {
		return w
	}
	w.memory = index.InMemory(func() []*thread.Thread { return nil }, &lesson.Collection{Lessons: lessons})
	if e.team != nil { // which has the threads of its lessons
		w.memory.Thread, w.memory.Calibration = e.team.Thread, e.team.Calibration
	}
	for _, x := range e.memories() {
		for _, l := range x.Lessons.Lessons {
			w.replaced[l] = slices.ContainsFunc(lessons, func(own *lesson.Lesson) bool { return own.ID == l.ID })
			w.opposed[l] = slices.ContainsFunc(lessons, func(own *lesson.Lesson) bool { return mayUndo(own, l) && own.Opposes(l) })
		}
	}
	return w
}

// mayUndo is a quick test, since every rule is compared with every lesson.
func mayUndo(a, b *lesson.Lesson) bool {
	return a.Origin != lesson.FromRule || a.Kind != lesson.Code || slices.ContainsFunc(b.Fixes, func(fix lesson.Fix) bool {
		return len(fix.After) > 0 && fix.After[0].Kind == a.Shape[0].Kind
	})
}

// Enablable returns the lessons that the setting enable would switch on by an ID.
func (e *Engine) Enablable(ctx context.Context, id string) []*lesson.Lesson {
	defer e.acquireIndex(ctx)()
	return e.enablable(id)
}

// enablable returns the team's lessons that have an ID, or else the catalogue's that have it or are of a point of that name.
func (e *Engine) enablable(id string) (named []*lesson.Lesson) {
	if e.team != nil {
		if named = lesson.Named(e.team.Lessons.Lessons, id); len(named) > 0 {
			return named
		}
		for _, l := range e.team.Lessons.Lessons {
			if l.Origin == lesson.FromReuse && l.Point == id {
				named = append(named, l)
			}
		}
	}
	for _, l := range starter.Catalogue().Lessons {
		if l.HasID(id) || strings.EqualFold(l.Point, id) {
			named = append(named, l)
		}
	}
	return named
}

// switchedOn returns a copy of a lesson that is always shown. One that was mined stays quiet where nobody ever asked for it.
func switchedOn(l *lesson.Lesson) *lesson.Lesson {
	on, best := *l, l.Best()
	on.Retired, on.Rules, on.Basis = false, slices.Clone(l.Rules), "switched on in "+config.TeamFile
	if slices.Contains(starter.Catalogue().Lessons, l) {
		on.Tally = lesson.Tally{} // its examples are not the team's
	} else {
		on.Basis += "; " + l.Support()
	}
	for i := range on.Rules {
		if r := &on.Rules[i]; l.Origin.IsStated() || &l.Rules[i] == best || r.Tally.Changes > 0 {
			r.Confidence, r.UnverifiedConfidence = rules.Confidence, rules.Confidence
		}
	}
	return &on
}

// lessonMemories returns what is written, and then the other memories.
func (e *Engine) lessonMemories(w *written) []*index.Index {
	if w.memory == nil {
		return e.memories()
	}
	return append([]*index.Index{w.memory}, e.memories()...)
}

// toMatch returns those of a memory's lessons that are looked for.
func (w *written) toMatch(x *index.Index) *lesson.Set {
	if x.Starter {
		return w.starter
	}
	return x.Lessons
}

// leavesOut reports whether what is written keeps a lesson from a file.
func (w *written) leavesOut(l *lesson.Lesson, path string) bool {
	return w.replaced[l] || w.opposed[l] || w.rules[l] != nil && !w.rules[l].Covers(path)
}

// severityOf returns that of a lesson's rule, or "".
func (w *written) severityOf(l *lesson.Lesson) Severity {
	if r := w.rules[l]; r != nil {
		return Severity(r.Severity)
	}
	return ""
}
