package brief

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// usedNearby returns the fields and methods of the same file that the code names.
func (c *Code) usedNearby() (sources []Source) {
	for _, m := range c.file.Members {
		if c.words()[m.Name] && (m.Kind == javaparse.Field || m.Kind == javaparse.Method) && !c.isUnderReview(m) {
			sources = append(sources, Source{Path: c.path, Code: text.UnixLines(c.file.Text(m.Span))})
		}
	}
	return sources
}

const (
	restHeading = "## The rest of its file\n\n"
	// Briefs that start alike list the file first, and then what that had no room for.
	fileHeading, moreHeading = "## Its file\n\n", "## More of its file\n\n"
)

// surroundings returns as much of the rest of the file as fits, or "".
func (c *Code) surroundings(room int) string {
	runs := append([]run{c.whole()}, runsOf(partsByWorth([]*Code{c}))...)
	return listing(restHeading, c.rows(runs, room-len(restHeading), c.ownLines()))
}

func listing(heading string, rows map[int]string) string {
	if len(rows) == 0 {
		return ""
	}
	return heading + block(rows) + "\n"
}

// rows lists each of the runs that a block still has room for, without the hidden lines.
func (c *Code) rows(runs []run, room int, hidden map[int]bool) map[int]string {
	const fences = 40
	room -= fences
	rows := map[int]string{}
	for _, r := range runs {
		more, size := map[int]string{}, len(gap)
		for line := r.first; line <= r.last && size <= room; line++ {
			if _, isListed := rows[line]; hidden[line] && !hidden[line-1] {
				size += len(gap)
			} else if !isListed && !hidden[line] {
				more[line] = c.row(line, c.removed[line])
				size += len(more[line])
			}
		}
		if size <= room && len(more) > 0 {
			room -= size
			maps.Copy(rows, more)
		}
	}
	return rows
}

// whole is the file, without a licence at its top.
func (c *Code) whole() run {
	return run{c.lines.Line(c.file.Members[0].Start), c.lines.Line(max(len(c.file.Source)-1, 0))}
}

// ownLines are those of the members under review.
func (c *Code) ownLines() map[int]bool {
	lines := map[int]bool{}
	for _, m := range c.members {
		for r, line := c.runOf(m), c.runOf(m).first; line <= r.last; line++ {
			lines[line] = true
		}
	}
	return lines
}

// The ranks of a file's parts, from those that help most.
const (
	enclosing = iota
	used
	changed
	caller
	signature
	other
)

// A part of a file has a rank, and is some lines from the code under review.
type part struct {
	run
	rank, distance int
}

func runsOf(parts []part) []run {
	runs := make([]run, len(parts))
	for i, p := range parts {
		runs[i] = p.run
	}
	return runs
}

// partsByWorth lists the parts of one file, first those that help most with any of the codes. They overlap.
func partsByWorth(codes []*Code) []part {
	byWorth := func(a, b part) int {
		return cmp.Or(a.rank-b.rank, a.distance-b.distance, a.first-b.first, a.last-b.last)
	}
	best := map[run]part{}
	for _, c := range codes {
		home := c.runOf(c.members[0]).first
		c.eachPart(func(r run, rank int) {
			p := part{r, rank, max(r.first-home, home-r.first)}
			if known, isKnown := best[r]; !isKnown || byWorth(p, known) < 0 {
				best[r] = p
			}
		})
	}
	return slices.SortedFunc(maps.Values(best), byWorth)
}

// eachPart visits runs of the file with their ranks.
func (c *Code) eachPart(visit func(r run, rank int)) {
	home := c.members[0]
	for _, m := range c.file.Members {
		whole := c.runOf(m)
		bare := run{c.lines.Line(m.Start), whole.last}
		switch {
		case m.Kind == javaparse.Type && m.Node.Start <= home.Start && home.End <= m.Node.End:
			visit(bare, enclosing)
			visit(whole, signature)
		case m.Kind == javaparse.Import:
			words := lex.Texts(lex.Code(c.file.Text(m.Span)))
			isUsed := len(words) > 1 && c.words()[words[len(words)-2]]
			visit(bare, map[bool]int{true: caller, false: other}[isUsed])
		case c.words()[m.Name]:
			visit(whole, used)
		case c.ChangedLines(m) > 0:
			visit(whole, changed)
		case home.Name != "" && strings.Contains(c.file.Text(m.Span), home.Name+"("):
			visit(whole, caller)
		default:
			visit(whole, other)
		}
		if name := m.Node.Child("name"); m.Kind != javaparse.Import {
			first := c.lines.Line(cmp.Or(name, m.Node).Start)
			visit(run{first, first}, signature)
		}
	}
	for line := range c.removed {
		visit(run{line, line}, changed)
	}
}
