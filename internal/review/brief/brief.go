// Package brief writes what a reviewer needs to know about some code, as Markdown within a
// given size, and reads the answer. It knows neither the memory nor who will read it.
package brief

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

// Instructions say what a review is. They come before a brief.
//
//go:embed instructions.md
var Instructions string

// UsualSize is the most bytes of a brief, however much a model could read: about 8,000 tokens.
const UsualSize = 28_000

// ErrNoRoom says that the code under review does not fit by itself.
var ErrNoRoom = errors.New("the code is too long for the model's context")

// A Brief is what is known about some members of one file.
type Brief struct {
	Code *Code
	// Messages are those of the change's commits, the newest first.
	Messages []string
	// Reported is what the author has been told of this code, or has dismissed.
	Reported []Report
	// Rules are the team's, the most relevant first.
	Rules []Rule
	// Earlier are threads on this very code, and Precedents those on code like it. The best come first.
	Earlier, Precedents []*thread.Thread
}

// A Report is a finding on a line, counted from 1.
type Report struct {
	Line    int
	Message string
}

// A Rule is something that a team's reviewers keep asking for, or that its code keeps.
type Rule struct {
	ID, Text, Where string
	// Support says in a few words what it rests on.
	Support string
}

// A Source is a part of a brief that an answer can cite.
type Source struct {
	Label string `json:"label"`
	// Title names a rule or a declaration.
	Title string `json:"title,omitempty"`
	// Thread is set instead for a past comment.
	Thread *thread.Thread `json:"-"`
	// Path and Code are those of a declaration. An answer is outdated once that file lacks that code.
	Path string `json:"path,omitempty"`
	Code string `json:"code,omitempty"`
}

// An item is a piece of a section, which is shown whole or not at all.
type item struct {
	markdown string
	source   *Source
}

// A page collects sections while there is room.
type page struct {
	room    int
	sources []Source
}

// section returns as many items as fit in a share of the room that is left, or "" if none does.
func (p *page) section(heading string, share float64, items []item) string {
	out, limit := "## "+heading+"\n\n", int(share*float64(p.room))
	empty := len(out)
	for _, it := range items {
		if len(out)+len(it.markdown)+1 > limit {
			continue
		}
		if out += it.markdown + "\n"; it.source != nil {
			p.sources = append(p.sources, *it.source)
		}
	}
	if len(out) == empty {
		return ""
	}
	p.room -= len(out)
	return out
}

// Markdown returns the brief in at most size bytes, and what it offers to be cited. The code
// under review comes last, next to the answer. What matters less gets only the room that is left.
func (b *Brief) Markdown(size int) (markdown string, sources []Source, err error) {
	s, err := b.sections(size)
	if err != nil {
		return "", nil, err
	}
	return s.title + s.purpose + s.declarations + b.Code.surroundings(s.room) + s.rules + s.ending, s.sources, nil
}

// sections are all of a brief but the listing of its file, which gets the room that they leave.
type sections struct {
	*page
	code *Code

	title, purpose, declarations, rules, ending string
}

func (b *Brief) sections(size int) (sections, error) {
	title := "# " + text.MarkdownCode(text.OneLine(b.Code.path, 500))
	if b.Code.world != nil && b.Code.world.Release() > 0 {
		title += fmt.Sprintf(" (Java %d)", b.Code.world.Release())
	}
	title += "\n\n"
	subject := b.Code.underReview(size - len(title))
	if subject == "" {
		return sections{}, ErrNoRoom
	}
	p := &page{room: size - len(title) - len(subject), sources: b.Code.usedNearby()}
	reported := p.section("Already reported", 0.3, reportItems(b.Reported))
	purpose := p.section(purposeHeading, 0.1, messageItems(b.Messages))
	earlier := p.section("Earlier comments on this code", 0.15, threadItems("E", b.Earlier))
	rules := p.section("What this team's reviewers ask for", 0.08, ruleItems(b.Rules))
	precedents := p.section("Past comments on similar code", 0.15, threadItems("P", b.Precedents))
	declarations := p.section("Declarations that it uses from other files", 0.3, b.Code.declarationItems())
	return sections{p, b.Code, title, purpose, declarations, rules, precedents + earlier + reported + subject}, nil
}

const purposeHeading = "What the author says of the change"

// Purpose returns the section that has a change's messages, to stand before the briefs of several files, or "".
func Purpose(messages []string) string {
	if section := (&page{room: UsualSize}).section(purposeHeading, 1, messageItems(messages)); section != "" {
		return "\n" + strings.TrimSuffix(section, "\n")
	}
	return ""
}

func messageItems(messages []string) (items []item) {
	for _, message := range messages {
		items = append(items, item{markdown: "- " + prose(message, 1200) + "\n"})
	}
	return items
}

// reportItems gives each message once, with all its lines.
func reportItems(reports []Report) (items []item) {
	lines := map[string][]string{}
	for _, r := range reports {
		lines[r.Message] = append(lines[r.Message], strconv.Itoa(r.Line))
	}
	for _, r := range reports {
		if numbers, isLeft := lines[r.Message]; isLeft {
			items = append(items, item{markdown: fmt.Sprintf("- Line %s: %s\n", text.OneLine(strings.Join(numbers, ", "), 200), prose(r.Message, 300))})
			delete(lines, r.Message)
		}
	}
	return items
}

func ruleItems(rules []Rule) (items []item) {
	for i, r := range rules {
		source := &Source{Label: fmt.Sprint("R", i+1), Title: "lesson " + r.ID}
		items = append(items, item{fmt.Sprintf("- [%s] %s (%s; %s)\n", source.Label, prose(r.Text, 300), prose(r.Where, 100), prose(r.Support, 200)), source})
	}
	return items
}

var outcomes = map[thread.Outcome]string{thread.Fixed: "the author acted on it", thread.Declined: "the author declined", thread.Unknown: "outcome unknown"}

// threadItems leaves out who wrote each comment, which a model has no use for.
func threadItems(prefix string, threads []*thread.Thread) (items []item) {
	const codeLines = 5
	for i, t := range threads {
		source := &Source{Label: fmt.Sprint(prefix, i+1), Thread: t}
		about := outcomes[t.Outcome()]
		if !t.Date.IsZero() {
			about = t.Date.UTC().Format(time.DateOnly) + ", " + about
		}
		code := marked(" ", t.Commented(), codeLines)
		if t.Revision != nil && t.Revision.Changed {
			code = marked("-", t.Commented(), codeLines) + marked("+", t.Revision.Lines, codeLines)
		}
		items = append(items, item{fmt.Sprintf("[%s] (%s) %s\n%s", source.Label, about, prose(t.Comment, 500), text.MarkdownBlock("diff", strings.TrimSuffix(code, "\n"))), source})
	}
	return items
}

// marked returns the first lines of some code, each after a mark.
func marked(mark, code string, most int) (out string) {
	lines := slices.Collect(strings.Lines(text.Dedent(code)))
	for _, line := range lines[:min(len(lines), most)] {
		out += mark + " " + shown(line) + "\n"
	}
	return out
}

// prose keeps someone's words on one line, where they cannot pass for a part of the brief.
func prose(words string, limit int) string {
	return cmp.Or(text.MarkdownInline(text.OneLine(words, limit)), "…")
}
