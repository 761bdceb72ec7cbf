package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// wordingStrategy handles requests about the text of a log or exception message. A site is the call that is given it.
type wordingStrategy struct{}

// The traits of a message, besides its ending and, as of a name, each word.
const (
	capitalFirst     = "capital first letter"
	placeholderTrait = "placeholder"
	fullStop         = "trailing full stop"
)

// endings are the longest first, as they are written in a literal.
var endings = []struct{ label, text string }{
	{"trailing ellipsis", "..."}, {"trailing line break", `\n`}, {fullStop, "."}, {"trailing exclamation mark", "!"},
	{"trailing question mark", "?"}, {"trailing colon", ":"}, {"trailing space", " "},
}

var (
	logLevels = strings.Fields("trace debug info warn warning error fatal severe fine finer finest log")
	// messageToken matches a placeholder with its quotes or brackets, an escape, or a word.
	messageToken = lazy.Regexp(`(?:'|\\"|[\[<])(?:\{\}|%[sd])(?:'|\\"|[\]>])|\{\}|%.|\\.|\pL[\pL\pN_]*(?:'\pL+)?`)
	// plainOpening matches a first word that is no name from the code.
	plainOpening = lazy.Regexp(`^\pL\p{Ll}+(?:'\p{Ll}+)?(?: |$)`)
)

// A logText is the message of a call, which may be put together from several parts.
type logText struct {
	parts []*syntax.Node
	// premises are the most general first. The last says what fills in its placeholders.
	premises []string
}

// messageOf has no parts unless a node logs, or creates an exception, with some literal text.
func messageOf(call *syntax.Node) logText {
	var sort, filler string
	switch name := call.Name(); {
	case call.Is("object_creation_expression") && (strings.HasSuffix(name, "Exception") || strings.HasSuffix(name, "Error")):
		sort, filler = "exception message", "unformatted exception message"
	case isLogCall(call):
		sort, filler = "log message", "message of a plain log call"
		if name == "log" {
			filler = "message of a call of `log`"
		}
	default:
		return logText{}
	}
	for _, argument := range call.Child("arguments").Items() {
		premises := []string{sort, filler}
		if values := argument.Child("arguments").Items(); argument.Name() == "format" && len(values) > 0 {
			argument, premises[1] = values[0], "formatted "+sort
		}
		if parts := concatenated(argument); slices.ContainsFunc(parts, isOneLineString) {
			return logText{parts, premises}
		}
	}
	return logText{}
}

func isLogCall(call *syntax.Node) bool {
	if !call.Is("method_invocation") || !slices.Contains(logLevels, call.Name()) {
		return false
	}
	for object := call.Child("object"); object != nil; object = object.Child("object") {
		if words := lex.Parts(object.Name()); len(words) > 0 && slices.Contains([]string{"log", "logger"}, words[len(words)-1]) {
			return true
		}
	}
	return false
}

func concatenated(n *syntax.Node) (parts []*syntax.Node) {
	for ; n.Is("binary_expression") && n.Child("operator").Is("+"); n = n.Child("left") {
		parts = append(parts, n.Child("right"))
	}
	parts = append(parts, n)
	slices.Reverse(parts)
	return parts
}

func isOneLineString(n *syntax.Node) bool {
	return n.Is("string_literal") && len(n.Text) >= 2 && !strings.HasPrefix(n.Text, `"""`)
}

// contentOf returns what is between a literal's quotes, and nothing for other code.
func contentOf(n *syntax.Node) string {
	if !isOneLineString(n) {
		return ""
	}
	return n.Text[1 : len(n.Text)-1]
}

// ending returns the label and the text of the punctuation that ends a message, if any does.
func (m logText) ending() (label, punctuation string) {
	content := contentOf(m.parts[len(m.parts)-1])
	for _, e := range endings {
		if rest, has := strings.CutSuffix(content, e.text); has && !strings.HasSuffix(rest, `\`) {
			return e.label, e.text
		}
	}
	return "", ""
}

func (m logText) opening() string { return plainOpening().FindString(contentOf(m.parts[0])) }

// tokens returns the label of each word and placeholder, and where it is.
func (m logText) tokens() (labels []string, spans []text.Span) {
	for _, part := range m.parts {
		content := contentOf(part)
		for _, at := range messageToken().FindAllStringIndex(content, -1) {
			switch token := content[at[0]:at[1]]; {
			case strings.ContainsAny(token, "{%"):
				labels = append(labels, placeholderTrait+" "+token)
			case token[0] != '\\':
				labels = append(labels, wordTrait+" "+strings.ToLower(token))
			default:
				continue
			}
			spans = append(spans, text.Span{Start: part.Start + 1 + at[0], End: part.Start + 1 + at[1]})
		}
	}
	return labels, spans
}

func (m logText) has(label string) bool {
	if label == capitalFirst {
		return syntax.Capitalised(contentOf(m.parts[0]))
	}
	ending, _ := m.ending()
	if strings.HasPrefix(label, "trailing ") {
		return label == ending
	}
	labels, _ := m.tokens()
	return slices.Contains(labels, label)
}

// ReadRewording returns the requests that a call's new message would meet. One that was written anew shows none.
func ReadRewording(before, after *syntax.Node) (readings []Reading) {
	old, updated := messageOf(before), messageOf(after)
	if old.parts == nil || !slices.Equal(old.premises, updated.premises) {
		return nil
	}
	add := func(premise string, r Request) {
		r.Kind, r.Shape, r.Given = Wording, pattern.Run{{Kind: before.Kind}}, premise
		if !slices.ContainsFunc(readings, func(other Reading) bool { return other.Action() == r.Action() }) {
			readings = append(readings, Reading{Request: r})
		}
	}
	oldTokens, _ := old.tokens()
	tokens, _ := updated.tokens()
	reworded := 0
	for _, h := range diff.Hunks(oldTokens, tokens) {
		from, to := oldTokens[h.Old:h.OldEnd], tokens[h.New:h.NewEnd]
		switch {
		case len(from) == len(to) && allHavePrefix(placeholderTrait, from, to):
			add(old.premises[1], Request{Remove: from[0], Becomes: to[0]})
			continue
		case len(from) == 1 && len(to) > 0 && len(to) <= 2 && allHavePrefix(wordTrait, from, to):
			add(old.premises[0], Request{Remove: from[0], Becomes: strings.ReplaceAll(strings.Join(to, " "), " "+wordTrait+" ", " ")})
		}
		reworded += max(len(from), len(to))
	}
	if reworded > max(2, len(oldTokens)/3) {
		return nil
	}
	ending, _ := old.ending()
	for _, trait := range []string{ending, fullStop, capitalFirst} {
		if had, has := trait != "" && old.has(trait), trait != "" && updated.has(trait); had && !has {
			add(old.premises[0], Request{Remove: trait})
		} else if has && !had {
			add(old.premises[0], Request{Add: trait})
		}
	}
	return readings
}

func allHavePrefix(prefix string, a, b []string) bool {
	return !slices.ContainsFunc(slices.Concat(a, b), func(label string) bool { return !strings.HasPrefix(label, prefix) })
}

// edits returns those that meet a request, in order, or none if the message does not allow it.
func (m logText) edits(r Request, source string) (edits []text.Edit) {
	first, last := m.parts[0], m.parts[len(m.parts)-1]
	_, punctuation := m.ending()
	switch opening := m.opening(); {
	case r.Add+r.Remove == capitalFirst && opening != "":
		word := strings.ToLower(opening)
		if r.Add != "" {
			word = text.Capitalise(word)
		}
		return []text.Edit{{Span: text.Span{Start: first.Start + 1, End: first.Start + 1 + len(opening)}, Text: word}}
	case r.Add == fullStop && punctuation == "" && contentOf(last) != "":
		return []text.Edit{insertion(last.End-1, ".")}
	case strings.HasPrefix(r.Remove, "trailing ") && punctuation != "":
		if others := m.parts[:len(m.parts)-1]; contentOf(last) == punctuation && slices.ContainsFunc(others, isOneLineString) {
			return []text.Edit{{Span: text.Span{Start: others[len(others)-1].End, End: last.End}}}
		}
		return []text.Edit{{Span: text.Span{Start: last.End - 1 - len(punctuation), End: last.End - 1}}}
	}
	labels, spans := m.tokens()
	for i, label := range labels {
		if _, replacement, _ := strings.Cut(r.Becomes, " "); label == r.Remove {
			if syntax.Capitalised(spans[i].Of(source)) {
				replacement = text.Capitalise(replacement)
			}
			edits = append(edits, text.Edit{Span: spans[i], Text: replacement})
		}
	}
	return edits
}

func (wordingStrategy) isMet(r Request, site facts.Site) bool {
	return traitsAreMet(r, messageOf(site.Node).has)
}

func (wordingStrategy) isPossible(r Request, site facts.Site) bool {
	return len(messageOf(site.Node).edits(r, site.File.Source)) > 0
}

func (wordingStrategy) anchor(r Request, f *syntax.File, call *syntax.Node) text.Span {
	m := messageOf(call)
	edits := m.edits(r, f.Source)
	if i := slices.IndexFunc(m.parts, func(part *syntax.Node) bool { return len(edits) > 0 && edits[0].Span.End <= part.End }); i >= 0 {
		return m.parts[i].Span
	}
	return call.Span
}

func (wordingStrategy) verifiability(*Lesson) Verifiability { return AlwaysVerified }

func (wordingStrategy) fix(m Match) (proposal, bool) {
	source := m.Site.File.Source
	edit := merged(source, messageOf(m.Site.Node).edits(m.Request, source))
	verdict := verify.Verdict{Caution: "A test or a script may expect the old text.", Footprint: verify.Footprint{Span: m.Site.Node.Span}}
	return proposal{edit: edit, fits: true, verdict: verdict}, true
}

func (wordingStrategy) instruction(l *Lesson, site facts.Site) string {
	message := "each " + l.Given
	if site.Node != nil {
		message = "the " + messageOf(site.Node).premises[0]
	}
	_, old, _ := strings.Cut(l.Remove, " ")
	_, updated, _ := strings.Cut(l.Becomes, " ")
	switch {
	case l.Becomes != "":
		return "Write " + inlineCode(updated) + " instead of " + inlineCode(old) + " in " + message + "."
	case l.Add == capitalFirst:
		return "Start " + message + " with a capital letter."
	case l.Remove == capitalFirst:
		return "Start " + message + " with a lower-case letter."
	case l.Add == fullStop:
		return "End " + message + " with a full stop."
	}
	return "Drop the " + old + " at the end of " + message + "."
}
