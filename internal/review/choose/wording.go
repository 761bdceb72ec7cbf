package choose

import (
	"regexp"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// minSpelled is the length below which too many words are one letter from another.
const minSpelled = 5

var (
	// plainWord matches a word of prose, or one that a name is made of.
	plainWord = lazy.Regexp(`\\.|[A-Z]?[a-z]+|[A-Z]+`)
	// field matches a word of prose with whatever clings to it.
	field = lazy.Regexp(`[^\s"]+`)
)

// prose returns the comments under review, and the strings that are sentences.
func (c *Code) prose() (found []text.Span) {
	for _, span := range c.Spans {
		for _, token := range lex.All(span.Of(c.Source)) {
			if token.Kind == lex.Comment || token.Kind == lex.String && strings.Count(token.Text, " ") > 1 {
				found = append(found, text.Span{Start: span.Start + token.Start, End: span.Start + token.End()})
			}
		}
	}
	return found
}

// misspellings asks about each rare word, in prose or in a declared name, that is nearly a common one.
func (c *Code) misspellings(known dictionary) (questions []question) {
	var names []text.Span
	c.walk(func(n *syntax.Node) bool {
		if name := n.NameNode(); name != nil && (n.IsType() || n.Is("method_declaration") && !n.Has("@Override")) {
			names = append(names, name.Span)
		}
		return true
	})
	for _, v := range c.variables() {
		names = append(names, v.Name.Span)
	}
	asked := map[string]bool{}
	for i, span := range append(names, c.prose()...) {
		for _, at := range plainWord().FindAllStringIndex(span.Of(c.Source), -1) {
			place := text.Span{Start: span.Start + at[0], End: span.Start + at[1]}
			written := place.Of(c.Source)
			word := strings.ToLower(written)
			if len(word) < minSpelled || asked[word] || known.knows(word) || c.isJargon(word) {
				continue
			}
			asked[word] = true
			q := question{notice: "rare word in prose", at: place.Start, old: written, isApart: true}
			for _, other := range known.near(word) {
				o := rewording(place, inCaseOf(written, other))
				if i < len(names) {
					q.notice, q.old = "rare word in a name", span.Of(c.Source)
					o.isFix, o.new = false, q.old[:at[0]]+o.new+q.old[at[1]:]
				}
				q.options = append(q.options, o)
			}
			questions = append(questions, q)
		}
	}
	return questions
}

// isJargon reports whether a word is in a name that was chosen outside the file, or is the plural of one in any name.
func (c *Code) isJargon(word string) bool {
	if c.jargon == nil {
		used, declared := map[string]bool{}, map[string]bool{}
		c.Root.Walk(func(n *syntax.Node) bool {
			if n.Is("identifier", "type_identifier") {
				used[n.Text] = true
			} else if n.IsMethod() || n.IsType() {
				declared[n.Name()] = true
			}
			return true
		})
		c.jargon = map[string]bool{}
		for name := range used {
			isBorrowed := !declared[name] && len(c.Variables()[name]) == 0
			for _, part := range lex.Parts(name) {
				c.jargon[part], c.jargon[part+"s"] = c.jargon[part] || isBorrowed, true
			}
		}
	}
	return c.jargon[word]
}

func inCaseOf(model, word string) string {
	switch {
	case model == strings.ToUpper(model) && len(model) > 1:
		return strings.ToUpper(word)
	case syntax.Capitalised(model):
		return text.Capitalise(word)
	}
	return word
}

func rewording(place text.Span, meant string) option {
	return option{edits: []text.Edit{{Span: place, Text: meant}}, new: meant, isFix: true}
}

// A confusion is a pair of words that is often written for another.
type confusion struct {
	written *regexp.Regexp
	meant   []string
}

var confusions = func() (all []confusion) {
	const helper = `(not|\w+n't|cannot|to|can|could|should|must|will|would|may)`
	for _, row := range [][]string{
		{`([Aa]) ([aeio][a-z]+|un[^i][a-z]+|up[a-z]+)`, "${1}n $2"},
		{`([Aa])n ([^aeiouh\W\dA-Z][a-z]*[aeiou][a-z]+|us[ei][a-z]*|uni[a-z]+)`, "$1 $2"},
		{`([Ii])ts (a|an|the|not|[a-z]+ed|[a-z]+ble)`, "${1}t's $2"},
		{`it's ([a-z]+)`, "its $1"},
		{`(more|less|rather|[a-z]+er) then`, "$1 than"},
		{`to (many|much|long|large|big|small|short|late|early|few)`, "too $1"},
		{helper + ` ([a-z]{2,}[^s])s`, "$1 $2"},
		{`(cannot|can|could|should|must|will|would|may|to) ([a-z]{2,})ed`, "$1 $2", "$1 ${2}e", "$1 be ${2}ed"},
		{`(be|been) ([a-z]{2,}?)e?`, "$1 ${2}ed"},
		{`(already|[Ii]t|which|that) (exist|contain|return)`, "$1 ${2}s"},
	} {
		all = append(all, confusion{regexp.MustCompile("^" + row[0] + "$"), row[1:]})
	}
	return all
}()

// grammar asks about each pair of words that may be a common mistake.
func (c *Code) grammar(known dictionary) (questions []question) {
	for _, span := range c.prose() {
		fields := field().FindAllStringIndex(span.Of(c.Source), -1)
		for i := 1; i < len(fields); i++ {
			place := text.Span{Start: span.Start + fields[i-1][0], End: span.Start + fields[i][1]}
			written := strings.TrimRight(place.Of(c.Source), ".,:;!?")
			place.End = place.Start + len(written)
			q := question{notice: "confused words", at: place.Start, old: written}
			for _, meant := range mends(written) {
				if known[meant[strings.LastIndexByte(meant, ' ')+1:]] {
					q.options = append(q.options, rewording(place, meant))
				}
			}
			questions = append(questions, q)
		}
	}
	return questions
}

func mends(pair string) (meant []string) {
	if first, second, _ := strings.Cut(pair, " "); first == second && len(first) > 1 {
		return []string{first}
	}
	for _, c := range confusions {
		for _, template := range c.meant {
			if c.written.MatchString(pair) {
				meant = append(meant, c.written.ReplaceAllString(pair, template))
			}
		}
	}
	return meant
}
