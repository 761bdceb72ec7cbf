package lesson

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// nameStrategy handles requests about how something is named. A site is the identifier in its declaration.
type nameStrategy struct{}

// The traits of a name. The first three are followed by a word.
const (
	prefixTrait, suffixTrait, wordTrait = "prefix", "suffix", "word"

	shortName   = "too short"
	typeInName  = "with its type"
	upperCase   = "upper case"
	underscores = "with underscores"
	acronym     = "acronym in capitals"
)

// maxShortName is the most letters of a name that is too short to say anything.
const maxShortName = 2

var capitalsInARow = lazy.Regexp(`\p{Lu}{2}(?:\P{Ll}|$)`)

// ReadRenaming returns the requests that a new name for a declared identifier would meet. It is no renaming if the thing is of another sort or type.
func ReadRenaming(name, successor *syntax.Node) (readings []Reading) {
	premises := namePremises(name)
	if premises == nil || !slices.Equal(premises, namePremises(successor)) {
		return nil
	}
	updated, written := successor.Text, writtenType(declarationOf(name))
	add := func(r Request) {
		r.Kind, r.Shape = Name, pattern.Run{{Kind: name.Kind}}
		readings = append(readings, underEach(r, premises)...)
	}
	old, words := lex.Parts(name.Text), lex.Parts(updated)
	traits := []string{shortName}
	if strings.Join(old, "") == strings.Join(words, "") {
		traits = []string{upperCase, underscores, acronym}
	}
	for _, trait := range traits {
		if hasNameTrait(name.Text, written, trait) && !hasNameTrait(updated, written, trait) {
			add(Request{Remove: trait})
		}
	}
	for _, trait := range []string{upperCase, typeInName} {
		if !hasNameTrait(name.Text, written, trait) && hasNameTrait(updated, written, trait) {
			add(Request{Add: trait})
		}
	}
	hunks := diff.Hunks(old, words)
	if len(hunks) != 1 || hunks[0].OldEnd-hunks[0].Old > 1 || hunks[0].NewEnd-hunks[0].New > 1 {
		return readings
	}
	h, place := hunks[0], wordTrait
	isSwap := h.OldEnd > h.Old && h.NewEnd > h.New
	switch {
	case h.Old == 0 && h.OldEnd < len(old) && (!isSwap || name.Parent.IsMethod()):
		place = prefixTrait
	case h.Old > 0 && h.OldEnd == len(old) && !isSwap:
		place = suffixTrait
	}
	switch {
	case isSwap:
		add(Request{Remove: place + " " + old[h.Old], Becomes: place + " " + words[h.New]})
	case h.OldEnd > h.Old && len(words) > 0:
		add(Request{Remove: place + " " + old[h.Old]})
	case place != wordTrait:
		add(Request{Add: place + " " + words[h.New]})
	}
	return readings
}

// IsAboutWord reports whether a request is about one word of a name or a message, rather than about its form.
func (r Request) IsAboutWord() bool {
	place, _, _ := strings.Cut(r.Remove+r.Add, " ")
	return place == prefixTrait || place == suffixTrait || place == wordTrait
}

func hasNameTrait(name, typeName, label string) bool {
	switch label {
	case shortName:
		return utf8.RuneCountInString(name) <= maxShortName && name != "_"
	case typeInName:
		return typeName != "" && strings.Contains(strings.Join(lex.Parts(name), ""), strings.Join(lex.Parts(typeName), ""))
	case upperCase:
		return isUpperCase(name)
	case underscores:
		return strings.Contains(name, "_") && !isUpperCase(name)
	case acronym:
		return capitalsInARow().MatchString(name) && !isUpperCase(name)
	}
	return indexOfWord(lex.Parts(name), label) >= 0
}

func isUpperCase(name string) bool { return name == strings.ToUpper(name) }

// indexOfWord returns where some words have the prefix, the suffix or the word that a label names, or -1.
func indexOfWord(words []string, label string) int {
	switch place, word, _ := strings.Cut(label, " "); {
	case place == wordTrait:
		return slices.Index(words, word)
	case place == prefixTrait && len(words) > 0 && words[0] == word:
		return 0
	case place == suffixTrait && len(words) > 0 && words[len(words)-1] == word:
		return len(words) - 1
	}
	return -1
}

func (nameStrategy) isMet(r Request, site facts.Site) bool {
	name, written := site.Node.Text, writtenType(declarationOf(site.Node))
	return traitsAreMet(r, func(label string) bool { return hasNameTrait(name, written, label) })
}

func (nameStrategy) isPossible(r Request, site facts.Site) bool {
	name, d := site.Node, declarationOf(site.Node)
	switch {
	case d.Has("@Override", "native"), slices.Contains([]string{"main", "serialVersionUID", "_"}, name.Text):
		return false // the name is not the author's to choose
	case r.Remove != "" && r.Becomes == "" && r.IsAboutWord():
		return len(lex.Parts(name.Text)) > 1
	case r.Add == typeInName: // a type of the JDK says little of what a variable is for
		written := writtenType(d)
		isOwnType := len(written) > maxShortName && syntax.Capitalised(written) && !strings.HasSuffix(written, "]") && !types.CommonClass(written).IsKnown()
		return isOwnType && !d.IsMethod() && isFreeName(site, newName(r, name))
	}
	return true
}

func (nameStrategy) anchor(_ Request, _ *syntax.File, n *syntax.Node) text.Span { return n.Span }

func (nameStrategy) verifiability(*Lesson) Verifiability { return AlwaysVerified }

// newName returns the name that meets a request, or "" if only the author can tell.
func newName(r Request, name *syntax.Node) string {
	words, isUpper := lex.Parts(name.Text), isUpperCase(name.Text)
	isCapitalised := syntax.Capitalised(name.Text) && !isUpper
	keepsAll := strings.EqualFold(strings.Join(words, ""), strings.ReplaceAll(name.Text, "_", ""))
	place, word, _ := strings.Cut(r.Add, " ")
	switch at := indexOfWord(words, r.Remove); {
	case r.Add == typeInName:
		words = lex.Parts(writtenType(declarationOf(name)))
	case !keepsAll:
		return ""
	case r.Add == upperCase, r.Remove == upperCase, r.Remove == underscores, r.Remove == acronym:
		isUpper = r.Add == upperCase
	case joinWords(words, isUpper, isCapitalised) != name.Text:
		return ""
	case place == prefixTrait:
		words = slices.Insert(words, 0, word)
	case place == suffixTrait:
		words = append(words, word)
	case at < 0:
		return ""
	case r.Becomes != "":
		_, words[at], _ = strings.Cut(r.Becomes, " ")
	default:
		words = slices.Delete(words, at, at+1)
	}
	if joined := joinWords(words, isUpper, isCapitalised); !lex.IsKeyword(joined) {
		return joined
	}
	return ""
}

func joinWords(words []string, isUpper, isCapitalised bool) string {
	if isUpper {
		return strings.ToUpper(strings.Join(words, "_"))
	}
	var out strings.Builder
	for i, word := range words {
		if i > 0 || isCapitalised {
			word = text.Capitalise(word)
		}
		out.WriteString(word)
	}
	return out.String()
}

// isFreeName reports whether no other variable has a name where the one at a site could be meant.
func isFreeName(site facts.Site, name string) bool {
	v := site.File.Variable(site.Node)
	if name == "" || v == nil {
		return false
	}
	around := site.File.Root
	if method := site.Node.Member(); method.IsMethod() && isMemberAtTop(method) { // no local from outside is seen there
		around = method
	}
	return !slices.ContainsFunc(site.File.IdentifiersIn(around.Span, name), func(n *syntax.Node) bool {
		other := site.File.Variable(n)
		isDeclaredAround := other != nil && other.Kind != syntax.Field && other.Scope.Overlaps(v.Scope)
		mayBeVariable := n.Field != "field" && (n.IsVariableName() || other != nil)
		return isDeclaredAround || v.Scope.Contains(n.Span) && mayBeVariable
	})
}

// isMemberAtTop reports whether only classes are around a member, and none of them is a record or within code.
func isMemberAtTop(member *syntax.Node) bool {
	return member.Parent.Enclosing(func(n *syntax.Node) bool {
		return n.Is("record_declaration", "block") || n.IsMember() && !n.IsType()
	}) == nil
}

// fix renames a local variable or a parameter, whose uses are all in sight. Any other name may be used in another file.
func (nameStrategy) fix(m Match) (proposal, bool) {
	f, v, name := m.Site.File, m.Site.File.Variable(m.Site.Node), newName(m.Request, m.Site.Node)
	if !isFreeName(m.Site, name) || v.Name != m.Site.Node || v.Kind == syntax.Field || v.Declaration.Member().IsType() {
		return proposal{}, false
	}
	var edits []text.Edit
	for _, n := range f.IdentifiersIn(v.Scope, v.Name.Text) {
		if (n.IsVariableName() || syntax.Capitalised(n.Text)) && f.Variable(n) == v {
			edits = append(edits, text.Edit{Span: n.Span, Text: name})
		}
	}
	if len(edits) == 0 {
		return proposal{}, false
	}
	verdict := verify.Verdict{Caution: "Comments, or a framework that binds by name, may still use the old name.", Footprint: verify.Footprint{Span: v.Scope}}
	return proposal{edit: merged(f.Source, edits), fits: true, verdict: verdict}, true
}

func (nameStrategy) instruction(l *Lesson, site facts.Site) string {
	thing, name, end := "each "+l.Given, "the name of each "+l.Given, "."
	if site.Node != nil {
		thing, name = inlineCode(site.Node.Text), "the name "+inlineCode(site.Node.Text)
		if updated := newName(l.Request, site.Node); updated != "" {
			end = ": " + inlineCode(updated) + "."
		}
	}
	place, word, _ := strings.Cut(l.Add+l.Remove, " ")
	switch {
	case l.Remove == shortName:
		return "Spell out " + name + " in more than two letters."
	case l.Add == typeInName:
		return "Name " + thing + " after its type" + end
	case l.Add == upperCase:
		return "Write " + name + " in upper case" + end
	case l.Remove == upperCase, l.Remove == underscores:
		return "Write " + name + " in camel case" + end
	case l.Remove == acronym:
		return "Capitalise only the first letter of an acronym in " + name + end
	case l.Becomes != "":
		return "Write " + inlineCode(strings.TrimPrefix(l.Becomes, place+" ")) + " instead of " + inlineCode(word) + " in " + name + end
	case l.Add != "":
		return "Add the " + place + " " + inlineCode(word) + " to " + name + "."
	}
	return "Drop the " + place + " " + inlineCode(word) + " from " + name + "."
}
