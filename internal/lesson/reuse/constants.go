package reuse

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

const (
	// minLength and maxLength bound a distinctive string, and minDigits the significant digits of a distinctive number.
	minLength, maxLength, minDigits = 7, 200, 5
	// maxRivals is the most constants of one value among which the reachable one is looked for.
	maxRivals = 20
)

var withoutSeparators = strings.NewReplacer("_", "", ".", "")

type constant struct {
	*member
	field decl.Field
	// isOffered is false for one that only makes its value ambiguous.
	isOffered bool
}

// isDistinctive reports whether a literal is unlikely to be written twice with two meanings.
// One plain word is not, nor a round number, nor the greatest of some number of bits.
func isDistinctive(t lex.Token) bool {
	switch {
	case t.Kind == lex.Number:
		digits := strings.Trim(withoutSeparators.Replace(strings.ToLower(t.Text)), "0xl")
		isBitLimit := slices.Contains([]string{"16384", "32767", "32768", "65535", "65536", "1048576", "2147483647"}, digits)
		return len(digits) >= minDigits && !isBitLimit && len(slices.Compact([]byte(digits))) > 2 && !strings.HasPrefix("123456789", digits)
	case t.Kind != lex.String || !strings.HasPrefix(t.Text, `"`) || strings.HasPrefix(t.Text, `"""`):
		return false
	case len(t.Text) < minLength+2 || len(t.Text) > maxLength:
		return false
	}
	words := 0
	for _, word := range strings.FieldsFunc(t.Text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		words += len(slices.DeleteFunc(lex.Parts(word), func(part string) bool { return len(part) < 2 }))
	}
	return words >= 2
}

func isConstantAt(tokens []lex.Token, i int) bool {
	return i+3 < len(tokens) && tokens[i+1].Text == "=" && tokens[i+3].Text == ";" && isDistinctive(tokens[i+2])
}

func (c *census) addConstant(owner string, m *member, value string) {
	class := c.repo.World(m.file.Path).Class(owner)
	if class == nil {
		return
	}
	i := slices.IndexFunc(class.Fields, func(f decl.Field) bool { return f.Name == m.name && f.Value == value && f.Has(decl.Static) })
	if i >= 0 {
		m.class = owner
		c.constants = append(c.constants, &constant{m, class.Fields[i], isOffered(class.Header, class.Fields[i].Header)})
	}
}

// constantLessons returns the most used first.
func (c *census) constantLessons() (lessons []*lesson.Lesson) {
	var members []*member
	byValue := map[string][]*constant{}
	for _, k := range c.constants {
		members, byValue[k.field.Value] = append(members, k.member), append(byValue[k.field.Value], k)
	}
	c.findUsers(members)
	slices.SortStableFunc(c.constants, func(a, b *constant) int { return byUse(a.member, b.member) })
	for _, k := range c.constants {
		if len(lessons) > maxConstants {
			break
		} else if l := c.constantLesson(k, byValue[k.field.Value]); l != nil {
			lessons = append(lessons, l)
		}
	}
	return lessons
}

// constantLesson is given all the constants of the same value.
func (c *census) constantLesson(k *constant, alike []*constant) *lesson.Lesson {
	if !k.isOffered || !k.isShared() && k.ownUses < minUses || len(alike) > maxRivals {
		return nil
	}
	shape, err := pattern.Parse(k.field.Value)
	after := use(k.member, "%s")
	if err != nil || after == nil {
		return nil
	}
	declaration := decl.SimpleName(k.field.Type.Name) + " " + k.name + " = " + k.field.Value + ";"
	l := c.newLesson(k.member, "reuse-constant", "Use the project's constant instead of repeating its value.", lesson.Fix{Before: shape, After: after}, lesson.Reused{}, declaration)
	s, copies := l.Substitute, -1 // its own declaration is none
	for _, f := range c.literals[k.field.Value] {
		if f == k.file || k.isShared() && f.IsTest == k.file.IsTest && slices.Contains(s.Roots, f.Root) {
			copies++
		}
	}
	for _, rival := range alike {
		if rival != k && k.isShared() && !rival.field.Has(decl.Private) && rival.file.IsTest == k.file.IsTest {
			reached := c.Roots(rival.class)
			s.Roots = slices.DeleteFunc(s.Roots, func(root string) bool { return slices.Contains(reached, root) })
		}
	}
	if len(s.Roots) == 0 || usesPerCopy*copies > k.uses() {
		return nil
	}
	return l
}
