package reuse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/survey"
)

const (
	// minTokens and maxTokens bound a helper's body, and maxHeader what comes before it.
	minTokens, maxTokens, maxHeader = 10, 90, 60
	maxStatements, maxParams        = 6, 6
	// minParticularity is the least of a body that is not repeated by chance, as three names have; see pattern.Run.Particularity.
	minParticularity = 6
	// maxParsed is how many files are parsed for their helpers, maxChecked how many for copies, and maxCheckedOfHelper how many for those of one.
	maxParsed, maxChecked, maxCheckedOfHelper = 600, 300, 6
)

// helperEnd returns the offset at which a small static method ends, if a token names one where it is declared, or else 0.
func helperEnd(tokens []lex.Token, i int) int {
	if i+1 >= len(tokens) || tokens[i+1].Text != "(" {
		return 0
	}
	isStatic := false
	for j := i - 1; j >= max(i-maxHeader, 0) && !strings.Contains(";{}=()", tokens[j].Text); j-- {
		isStatic = isStatic || tokens[j].Text == "static"
	}
	if !isStatic {
		return 0
	}
	rest := tokens[i:min(len(tokens), i+maxHeader+maxTokens)]
	open := slices.IndexFunc(rest, func(t lex.Token) bool { return t.Text == "{" || t.Text == ";" })
	for j, depth := open, 0; open >= 0 && j < len(rest) && rest[open].Text == "{"; j++ {
		switch rest[j].Text {
		case "{":
			depth++
		case "}":
			depth--
		}
		if depth == 0 && j-open > minTokens && j-open <= maxTokens {
			return rest[j].End()
		} else if depth == 0 {
			break
		}
	}
	return 0
}

// helperLessons returns the most used first. IsCut says that a limit left some out.
func (c *census) helperLessons(ctx context.Context) (lessons []*lesson.Lesson, isCut bool, err error) {
	members := map[*survey.File][]*member{}
	c.findUsers(c.helpers)
	c.helpers = slices.DeleteFunc(c.helpers, func(m *member) bool {
		if !m.isShared() && m.ownUses < minUses {
			return true
		}
		members[m.file] = append(members[m.file], m)
		return false
	})
	slices.SortStableFunc(c.helpers, byUse)
	byFile := map[*survey.File]map[int]*lesson.Lesson{} // by the offsets of their names
	checked := 0
	for _, m := range c.helpers {
		if len(lessons) == maxHelpers || byFile[m.file] == nil && len(byFile) == maxParsed {
			return lessons, true, nil
		}
		if byFile[m.file] == nil {
			if byFile[m.file], err = c.helpersIn(ctx, m.file, members[m.file]); err != nil {
				return nil, false, err
			}
		}
		l := byFile[m.file][m.offset]
		if l == nil {
			continue
		} else if !m.isShared() { // so other files' copies do not bear on it
			lessons = append(lessons, l)
			continue
		}
		suspects, err := c.Suspects(ctx, l, func(f *survey.File) bool { return f != m.file && f.IsTest == m.file.IsTest })
		if err != nil {
			return nil, false, err
		}
		if usesPerCopy*len(suspects) > m.uses() { // too many copies would show that the team does not mind them
			sample := suspects[:min(len(suspects), maxCheckedOfHelper)]
			if checked += len(sample); checked > maxChecked {
				isCut = true
				continue
			} else if usesPerCopy*c.countCopies(l, sample)*len(suspects) > m.uses()*len(sample) {
				continue
			}
		}
		lessons = append(lessons, l)
	}
	return lessons, isCut, nil
}

func (c *census) countCopies(l *lesson.Lesson, suspects []survey.Suspect) (count int) {
	for _, s := range suspects {
		count += len(c.Matches(s, l))
	}
	return count
}

func (c *census) helpersIn(ctx context.Context, file *survey.File, members []*member) (map[int]*lesson.Lesson, error) {
	lessons := map[int]*lesson.Lesson{}
	source, err := survey.Text(ctx, c.repo, file.Blob)
	if err != nil {
		return nil, err
	}
	var spans []text.Span
	byOffset := map[int]*member{}
	for _, m := range members {
		spans, byOffset[m.offset] = append(spans, text.Span{Start: m.offset, End: m.end}), m
	}
	if f := c.Parse(file.Path, source, spans...); f != nil {
		f.Root.Walk(func(n *syntax.Node) bool {
			if m := byOffset[n.Start]; m != nil && n.Parent.Is("method_declaration") && !f.HasProblemIn(n.Parent.Span) {
				lessons[m.offset] = c.helperLesson(f, m, n.Parent)
			}
			return true
		})
	}
	return lessons, nil
}

// helperLesson returns nil unless a call of the method is the same as its body, and the body is particular.
func (c *census) helperLesson(f *syntax.File, m *member, method *syntax.Node) *lesson.Lesson {
	r := types.For(f)
	declared, statements := r.MethodOf(method), method.Child("body").Items()
	switch {
	case declared.Owner == nil || !isOffered(declared.Header, declared.Owner.Header) || method.Has("synchronized") || declared.Has(decl.Varargs):
		return nil
	case len(statements) == 0 || len(statements) > maxStatements || len(declared.Params) > maxParams:
		return nil
	}
	code, format := statements, "%%s(%s);"
	switch isVoid := declared.Result.Is("void"); {
	case isVoid && method.HasDescendant("return_statement"):
		return nil
	case !isVoid && len(statements) == 1 && statements[0].Is("return_statement"):
		code, format = statements[0].Items(), "%%s(%s)"
	case !isVoid:
		format = "return " + format
	}
	shape := shapeOf(f, method, code)
	if shape == nil {
		return nil
	}
	references := lesson.ReferencesOf(f, shape, code)
	if !references.IsPortable || !isParticular(references, code) || !usesParamsAsValues(f, references, len(declared.Params)) {
		return nil
	}
	if code[0].Is("method_invocation") && code[0].Name() == m.name { // an overload that supplies a default
		return nil
	}
	if usesPrivate(r, references) { // no other file can repeat it
		if m.otherUses, m.users = 0, 0; m.ownUses < minUses {
			return nil
		}
	}
	reused := lesson.Reused{Declaration: text.Squeezed(f.Source[m.offset:method.End])}
	var arguments []string
	for i, param := range declared.Params {
		reused.Params, arguments = append(reused.Params, param.String()), append(arguments, fmt.Sprint("$", i+1))
	}
	fix := lesson.Fix{Before: references.Qualified, After: use(m, fmt.Sprintf(format, strings.Join(arguments, ", ")))}
	if fix.After == nil {
		return nil
	}
	l := c.newLesson(m, "reuse-helper", "Call the project's helper instead of repeating its code.", fix, reused, method.Of(f.Source))
	l.Substitute.Replaces = references.Symbols
	return l
}

func usesPrivate(r *types.Resolver, references lesson.References) bool {
	return slices.ContainsFunc(references.Symbols, func(s lesson.Symbol) bool {
		class, member := s.Parts()
		field := r.Field(decl.Named(class), member)
		return field != nil && field.Has(decl.Private)
	}) || slices.ContainsFunc(references.Calls, func(call *syntax.Node) bool {
		callee := r.Callee(call)
		return callee != nil && callee.Has(decl.Private)
	})
}

// shapeOf returns some code of a method with a hole for each parameter, and then for each name that it declares.
func shapeOf(f *syntax.File, method *syntax.Node, code []*syntax.Node) (shape pattern.Run) {
	var holes pattern.Holes
	method.Walk(func(n *syntax.Node) bool {
		v := f.Variable(n)
		if v != nil && v.Name == n && !slices.ContainsFunc(holes, func(hole []*syntax.Node) bool { return hole[0].Text == n.Text }) {
			holes = append(holes, []*syntax.Node{n})
		}
		return true
	})
	for _, n := range code {
		part := pattern.Template(n, holes, f.Source)
		if part == nil || part[0].Children == nil || n.HasDescendant("class_body") {
			return nil
		}
		shape = append(shape, part...)
	}
	return shape
}

// usesParamsAsValues reports whether each parameter is read and none is assigned, and whether every hole is a variable.
func usesParamsAsValues(f *syntax.File, references lesson.References, params int) bool {
	for hole := 1; hole <= max(params, len(references.Uses)); hole++ {
		uses := references.Uses[hole]
		if len(uses) == 0 || slices.ContainsFunc(uses, func(n *syntax.Node) bool { return n.Field == "field" || f.Variable(n) == nil }) {
			return false
		} else if hole <= params && f.Usage(f.Variable(uses[0])).Assigned != syntax.Once {
			return false
		}
	}
	return true
}

// isParticular reports whether code does more than hand on to one other method, and has enough in it not to recur by chance.
func isParticular(references lesson.References, code []*syntax.Node) bool {
	operations := len(references.Calls)
	for _, n := range code {
		n.Walk(func(below *syntax.Node) bool {
			if below.Is("binary_expression", "ternary_expression", "if_statement") {
				operations++
			}
			return true
		})
	}
	return operations >= 2 && references.Qualified.Particularity() >= minParticularity && (lesson.Target{Shape: references.Qualified}).Word() != ""
}
