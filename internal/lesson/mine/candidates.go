package mine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// maxPathFacts is how many words of the history's paths are tried as guards.
const maxPathFacts = 12

// A comment is what is kept of a thread while learning.
type comment struct {
	id                           int64
	change, reviewer, text, path string
	date                         time.Time
	words                        []string
	declined                     bool
	// names are those of its words that are also identifiers in its code.
	names []string
	// settled is when the last thing that is known of it happened.
	settled time.Time
	// readings are the guesses at what it asked for, and points the known ones whose words it uses.
	readings []reading
	points   []*knownPoint
}

// An ask is a comment that made a candidate's request.
type ask struct {
	*comment
	reading *reading
	// unedited is set for a comment that used the same words on the same kind of code,
	// but whose edit is not known: the change was abandoned, or the code moved.
	unedited bool
	// point is set for a comment that asks for a known point, whatever was edited.
	point *knownPoint

	// The rest is filled in from the whole file.
	answers     map[facts.Fact]string // shared with other asks at the site
	annotations []string
	imports     []string
	// known is a known lesson that asks the same here, if one does.
	known *lesson.Lesson
	// usesNamesake is the answer to facts.Namesake.
	usesNamesake bool
	// holeTypes has the type of each hole, for each of the reading's fixes.
	holeTypes [][]string
	row       row
}

// A candidate is a request that several changes were asked for in like words.
type candidate struct {
	lesson.Lesson
	// point is set if the lesson is a known one, which the history has only to ask for.
	point *knownPoint
	// asks are newest first.
	asks []*ask
	// typical has the words that its comments share; see vocabulary.typical.
	typical map[string]float64

	table *table
	// passed are the sampled sites that had not met it, and complied those that had.
	passed, complied stream
	leaves           []*leaf
	later            heldBack
}

func newestThreads(ctx context.Context, history History) (threads []*thread.Thread, _ error) {
	for t, err := range history.Recent(ctx) {
		if err != nil || len(threads) == maxThreads {
			return threads, err
		}
		threads = append(threads, t)
	}
	return threads, nil
}

func (m *miner) readComments(ctx context.Context, threads []*thread.Thread) error {
	task := m.Reporter.Start("Comparing fixes", int64(len(threads)), progress.Items)
	defer task.Done()
	m.comments = make([]*comment, len(threads))
	onSameCode := groupPositions(threads, func(t *thread.Thread) string { return t.Code })
	if err := inParallel(ctx, len(onSameCode), func(group int) error {
		parsed := fragments{}
		for _, i := range onSameCode[group] {
			c := newComment(threads[i])
			members, err := m.readInsertedMembers(ctx, threads[i])
			if err != nil {
				return err
			}
			c.readings = append(readingsOf(threads[i], parsed), members...)
			c.points, m.comments[i] = m.pointsNamedBy(threads[i], c.readings), c
			task.Add(1)
		}
		return nil
	}); err != nil {
		return err
	}
	m.words, m.pathFacts = newVocabulary(m.comments), choosePathFacts(threads)

	for _, c := range m.comments {
		if c.date.After(m.now) {
			m.now = c.date
		}
	}
	return nil
}

// groupPositions returns the positions of the items that have each key, in the order in which the keys come up.
func groupPositions[T any, Key comparable](items []T, keyOf func(T) Key) (groups [][]int) {
	numbers := map[Key]int{}
	for i, item := range items {
		key := keyOf(item)
		if _, isKnown := numbers[key]; !isKnown {
			numbers[key], groups = len(groups), append(groups, nil)
		}
		groups[numbers[key]] = append(groups[numbers[key]], i)
	}
	return groups
}

// findCandidates returns the known points, and the requests that several comments make in like words.
func (m *miner) findCandidates() []*candidate {
	readings := make([][]reading, len(m.comments))
	for i, c := range m.comments {
		readings[i] = slices.Clip(c.readings)
	}
	m.addUnifiedReadings(readings)
	groups, candidates := m.groupByRequest(readings), m.knownCandidates()
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		c := &candidate{asks: groups[key]}
		c.ID, c.Request, c.Origin = thread.NewKey("lesson", key)[:8], c.asks[0].reading.Request, lesson.FromReviews
		c.typical = m.words.typical(c.asks, c.ownWords())
		m.confirmAsks(c)
		if m.mayGetSupport(c) {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// releaseReadings frees the readings that no candidate has, which are most of the miner's memory.
func (m *miner) releaseReadings(candidates []*candidate) {
	for _, c := range candidates {
		for _, a := range c.asks {
			if a.point == nil && !a.unedited {
				a.reading = new(*a.reading) // it pointed among all those of its comment
			}
		}
	}
	for _, c := range m.comments {
		c.readings = nil
	}
}

// mayGetSupport reports whether a candidate is worth searching for. With too few requests it needs
// authors who made the same edit unasked, so there must be an edit on which its own agree.
func (m *miner) mayGetSupport(c *candidate) bool {
	asked := countChanges(c.asks)
	return c.point != nil || asked >= m.requiredChanges() || asked >= minEdited && (c.Kind != lesson.Code || len(agreedFixes(c.asks)) > 0)
}

// groupByRequest takes the readings of each comment, and returns the requests that several changes have.
func (m *miner) groupByRequest(readings [][]reading) map[string][]*ask {
	groups := map[string][]*ask{}
	for i, c := range m.comments {
		for j := range readings[i] {
			r := &readings[i][j]
			key := r.Action() + " " + r.Key()
			if asks := groups[key]; len(asks) == 0 || asks[len(asks)-1].comment != c {
				groups[key] = append(asks, &ask{comment: c, reading: r})
			}
		}
	}
	maps.DeleteFunc(groups, func(_ string, asks []*ask) bool { return countChanges(asks) < minEdited })
	return groups
}

func newComment(t *thread.Thread) *comment {
	prose, _ := thread.CutSuggestion(t.Comment)
	settled := t.Date
	if t.Revision != nil && t.Revision.Date.After(settled) {
		settled = t.Revision.Date
	}
	return &comment{
		settled: settled,
		id:      t.ID, change: cmp.Or(t.Change, t.Key), reviewer: t.Reviewer, text: prose, path: t.Path, date: t.Date,
		words: wordsOf(prose), declined: t.Outcome() == thread.Declined,
	}
}

// choosePathFacts picks the words of folders that divide the history most evenly.
func choosePathFacts(threads []*thread.Thread) []facts.Fact {
	balance := map[string]int{}
	for _, t := range threads {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(facts.PathWords(t.Path)))) {
			balance[word]++
		}
	}
	for word, n := range balance {
		balance[word] = min(n, len(threads)-n)
	}
	var chosen []facts.Fact
	for _, word := range keysByFallingValue(balance) {
		if len(chosen) < maxPathFacts && balance[word]*20 > len(threads) {
			chosen = append(chosen, facts.Fact{Subject: facts.Path, Question: word})
		}
	}
	return chosen
}

func countChanges(asks []*ask) int {
	changes := map[string]bool{}
	for _, a := range asks {
		changes[a.change] = true
	}
	return len(changes)
}

// editedAsks returns those whose edit is known.
func (c *candidate) editedAsks() []*ask {
	edited, _ := partition(c.asks, func(a *ask) bool { return !a.unedited })
	return edited
}

// ownWords returns the words by which a comment would name the request itself.
func (c *candidate) ownWords() []string {
	return wordsOf(strings.ReplaceAll(c.Add+" "+c.Remove, syntax.DocLabel, "javadoc"))
}
