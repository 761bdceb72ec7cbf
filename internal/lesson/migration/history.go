package migration

import (
	"context"
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

const (
	// maxEdits and maxBytes bound the edits whose text is compared, from the newest, and maxEditsOfCommit those of one commit.
	maxEdits, maxBytes, maxEditsOfCommit = 12_000, 320 << 20, 30
	// maxHunkLines is the size above which changed lines were rewritten rather than migrated.
	maxHunkLines = 40
	// maxSwapped is the most names that a hunk may lose, or gain, for each to be paired with each.
	maxSwapped = 6
)

// A history is what the text of the commits shows. A commit is known by its position, so a lower one is newer.
type history struct {
	commits []repo.Commit
	// swaps has the hunks that lost one name and gained another, the newest first.
	swaps map[swap][]*hunk
	// drops has the edits that took away each import, the newest first.
	drops map[string][]drop
	// gains has the commits that left more uses of a name, or more of an import, than they found.
	gains map[string][]int
	// losses has, for each edit that left fewer uses of a name, its commit.
	losses map[string][]int
	// written has the last commit that brought a name into a file with some line; see lineKey.
	written map[uint64]int
	seed    maphash.Seed
}

// A swap is a name that was lost with one that was gained. If a hunk only lost or only gained, the call before stands for the other.
type swap struct{ lost, gained string }

// An edit is one commit's change to one file.
type edit struct {
	repo.Edit
	commit int
	isTest bool
}

// A hunk is some lines of an edit, before and after.
type hunk struct {
	*edit
	old, updated text.Span
}

// A drop is an edit that took away an import, with the imports of what it wrote in its place.
type drop struct {
	*edit
	successors []string
	// editsUses says that some line with the name changed too.
	editsUses bool
}

// A tally is what a commit did, until all of its edits are read and it shows what was only moved.
type tally struct {
	net map[string]int
	// lines has the keys of the lines by which a file gained each name.
	lines map[string][]uint64
}

func readHistory(ctx context.Context, r *repo.Repository, reporter progress.Reporter) (*history, error) {
	h := &history{
		swaps: map[swap][]*hunk{}, drops: map[string][]drop{}, gains: map[string][]int{}, losses: map[string][]int{},
		written: map[uint64]int{}, seed: maphash.MakeSeed(),
	}
	task := reporter.Start("Comparing commits", progress.Unknown, progress.Items)
	defer task.Done()
	earliest := map[string]*version{} // what one commit found in a file, the one before it left there
	edits, size := 0, 0
	for i, c := range r.Commits {
		if edits >= maxEdits || size >= maxBytes {
			break
		}
		h.commits = r.Commits[:i+1]
		t := tally{map[string]int{}, map[string][]uint64{}}
		for _, e := range spread(c.Edits, maxEditsOfCommit) {
			old, err := readVersion(ctx, r, e.Path, e.OldBlob)
			updated := earliest[e.Path]
			if err == nil && (updated == nil || updated.blob != e.NewBlob) {
				updated, err = readVersion(ctx, r, e.Path, e.NewBlob)
			}
			if err != nil {
				return nil, err
			}
			earliest[e.Path] = old
			edits, size = edits+1, size+len(old.source)+len(updated.source)
			if old.isRead() && updated.isRead() {
				h.readEdit(&edit{e, i, old.isTest || updated.isTest}, old, updated, t)
			}
		}
		h.addGains(i, t)
		task.Add(1)
	}
	return h, nil
}

// spread returns at most some of a list's items, evenly apart.
func spread[T any](all []T, most int) []T {
	if len(all) <= most {
		return all
	}
	some := make([]T, most)
	for i := range some {
		some[i] = all[i*len(all)/most]
	}
	return some
}

func (h *history) addGains(commit int, t tally) {
	for name, net := range t.net {
		if net <= 0 {
			continue
		}
		name = strings.Clone(name)
		h.gains[name] = append(h.gains[name], commit)
		for _, key := range t.lines[name] {
			if _, isLater := h.written[key]; !isLater {
				h.written[key] = commit
			}
		}
	}
}

func (h *history) lineKey(file, line string) uint64 {
	return maphash.Comparable(h.seed, [2]string{path.Base(file), strings.TrimSpace(line)})
}

// writerOf returns the last commit that brought some code into a file, or -1 if none of those read did.
func (h *history) writerOf(file, lines string) int {
	writer := -1
	for line := range strings.Lines(lines) {
		if commit, isKnown := h.written[h.lineKey(file, line)]; isKnown && (writer < 0 || commit < writer) {
			writer = commit
		}
	}
	return writer
}

func (h *history) readEdit(e *edit, old, updated *version, t tally) {
	net, successors := map[string]int{}, map[string][]string{}
	var added []line
	for before, after := range changedLines(old.source, updated.source) {
		for _, name := range namesOn(before) {
			net[name]--
		}
		for _, name := range namesOn(after) {
			net[name]++
		}
		added = append(added, after...)
		if len(before) == len(after) {
			for i := range before {
				h.addSwaps(e, before[i:i+1], after[i:i+1], successors)
			}
		} else if min(len(before), len(after)) > 0 && max(len(before), len(after)) <= maxHunkLines {
			h.addSwaps(e, before, after, successors)
		}
	}
	for name, count := range net {
		if t.net[name] += count; count < 0 && updated.source != "" {
			name = strings.Clone(name)
			h.losses[name] = append(h.losses[name], e.commit)
		}
	}
	for _, l := range added {
		for _, name := range l.names {
			if net[name] > 0 {
				t.lines[name] = append(t.lines[name], h.lineKey(e.Path, l.Of(updated.source)))
			}
		}
	}
	h.readImports(e, old, updated, successors, net, t)
}

func namesOn(lines []line) (names []string) {
	for _, l := range lines {
		names = append(names, l.names...)
	}
	return names
}

// surplus returns the names that one list has more of than another, each once.
func surplus(names, others []string) (more []string) {
	counts := map[string]int{}
	for _, name := range others {
		counts[name]++
	}
	for _, name := range names {
		if counts[name]--; counts[name] == -1 {
			more = append(more, strings.Clone(name))
		}
	}
	return more
}

func (h *history) addSwaps(e *edit, before, after []line, successors map[string][]string) {
	lost, gained := surplus(namesOn(before), namesOn(after)), surplus(namesOn(after), namesOn(before))
	if max(len(lost), len(gained)) > maxSwapped {
		return
	}
	for i, name := range lost {
		for j, other := range gained {
			if i == j || sharesWord(name, other) {
				successors[name] = append(successors[name], other)
			}
		}
	}
	if call := callBeforeChange(before[0].tokens, after[0].tokens); call != "" && len(before)+len(after) == 2 {
		if len(lost) == 0 {
			lost = []string{call}
		} else if len(gained) == 0 {
			gained = []string{call}
		}
	}
	spanOf := func(lines []line) text.Span { return text.Span{Start: lines[0].Start, End: lines[len(lines)-1].End} }
	k := &hunk{e, spanOf(before), spanOf(after)}
	for _, from := range lost {
		for _, to := range gained {
			h.swaps[swap{from, to}] = append(h.swaps[swap{from, to}], k)
		}
	}
}

func sharesWord(a, b string) bool {
	words := lex.Parts(b)
	return slices.ContainsFunc(lex.Parts(a), func(word string) bool { return slices.Contains(words, word) })
}

// callBeforeChange returns the name of the last call that opens before two lines part, or "".
func callBeforeChange(old, updated []lex.Token) (name string) {
	for i := 0; i < min(len(old), len(updated)) && old[i].Text == updated[i].Text; i++ {
		if old[i].Text == "(" && i > 0 && old[i-1].Kind == lex.Word {
			name = old[i-1].Text
		}
	}
	return strings.Clone(name)
}

// readImports is given the names that were written in the place of each name, and all those on changed lines.
func (h *history) readImports(e *edit, old, updated *version, successors map[string][]string, changed map[string]int, t tally) {
	before, after := old.imports, updated.imports
	if slices.Equal(before, after) {
		return
	}
	added, hasName := surplus(after, before), nameFinder(updated.source)
	for _, imported := range added {
		t.net[imported]++
		t.lines[imported] = append(t.lines[imported], h.lineKey(e.Path, imported))
	}
	for _, imported := range surplus(before, after) {
		t.net[imported]--
		name, d := importedName(imported), drop{edit: e}
		_, d.editsUses = changed[name]
		for _, other := range after {
			if slices.Contains(successors[name], importedName(other)) || importedName(other) == name && slices.Contains(added, other) {
				d.successors = append(d.successors, other)
			}
		}
		// An import may go although its name stays: for a wildcard, or because the file has moved.
		if updated.source != "" && name != "*" && (d.successors != nil || !hasName(name)) {
			h.drops[imported] = append(h.drops[imported], d)
		}
	}
}

func importedName(imported string) string { return imported[strings.LastIndexByte(imported, '.')+1:] }

// nameFinder returns a test of whether some code has a name, outside its comments and strings.
func nameFinder(source string) func(name string) bool {
	names := sync.OnceValue(func() map[string]bool {
		all := map[string]bool{}
		for _, t := range lex.Code(source) {
			all[t.Text] = true
		}
		return all
	})
	return func(name string) bool { return strings.Contains(source, name) && names()[name] }
}
