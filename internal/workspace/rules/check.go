package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// maxFixes is how many places of one example are fixed.
const maxFixes = 20

var leadingImports = lazy.Regexp(`^(?:\s*(?:import|package)\s[\pL\pN_$.*\s]+;)+\s*`)

func cutImports(code string) (imports, rest string) {
	imports = leadingImports().FindString(code)
	return imports, code[len(imports):]
}

// ParseExample makes a file of code that may be one, or else members, statements or an expression, after any imports.
func ParseExample(path, code string) (*syntax.File, error) {
	f, _, err := parseExample(path, code)
	return f, err
}

func parseExample(path, code string) (*syntax.File, frame, error) {
	imports, rest := cutImports(strings.TrimSpace(code))
	frames := []frame{asFile, asStatements, asMembers, asExpression}
	if rest == "" && imports == "" {
		frames = frames[1:] // what is left where a statement was deleted
	}
	for _, in := range frames {
		if f, _ := parseIn(in, imports, rest); f != nil {
			f.Path = cmp.Or(path, "Example.java")
			return f, in, nil
		}
	}
	return nil, frame{}, errors.New("is not Java: write a file, members, whole statements or an expression")
}

// Try returns in how many places the rule flags an example, and what its fixes make of it, or nil if it offers none.
func (r *Rule) Try(e Example) (flagged int, fixed *string, err error) {
	f, in, err := parseExample(e.Path, e.Code)
	if err != nil {
		return 0, nil, fmt.Errorf("this example %w", err)
	}
	if e.Path != "" && !r.Covers(e.Path) {
		return 0, nil, nil
	}
	set := lesson.NewSet([]*lesson.Lesson{r.Lesson})
	matches := set.Find(f, nil, 0)
	flagged = len(matches)
	for range min(flagged, maxFixes) {
		i := slices.IndexFunc(matches, func(m lesson.Match) bool { return len(m.Fix()) > 0 })
		if i < 0 || err != nil {
			break
		}
		if f, err = syntax.Parse(f.Path, text.Apply(f.Source, matches[i].Fix())); err == nil {
			imports, rest := cutImports(f.Source)
			rest = strings.TrimSuffix(strings.TrimPrefix(rest, in.head), strings.TrimPrefix(in.tail, "\n"))
			fixed = new(strings.TrimSpace(imports + rest))
			matches = set.Find(f, nil, 0)
		}
	}
	return flagged, fixed, err
}

// Check tries the rule on its examples, and returns a Fault for each that it fails.
func (r *Rule) Check() (faults []error) {
	if r.IsProse() {
		return nil // its examples are only for readers
	}
	if !slices.ContainsFunc(r.Examples, func(e Example) bool { return !e.IsQuiet }) {
		faults = append(faults, r.faultAt(1, errors.New(`nothing shows that the rule works; add an example under "-- flagged --"`)))
	}
	for _, e := range r.Examples {
		if err := r.check(e); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

func (r *Rule) check(e Example) error {
	flagged, fixed, err := r.Try(e)
	switch {
	case err != nil:
		return r.faultAt(e.Line, err)
	case e.IsQuiet && flagged > 0:
		return r.faultAt(e.Line, errors.New("the rule flags this example, which should be quiet"))
	case !e.IsQuiet && flagged == 0:
		return r.faultAt(e.Line, errors.New("the rule does not flag this example"))
	case e.Fixed == nil:
		return nil
	case fixed == nil:
		return r.faultAt(e.FixedLine, errors.New("the rule offers no fix here: it has none, or that would not compile, or the example lacks a name that it uses"))
	case !slices.Equal(tokensOf(*fixed), tokensOf(*e.Fixed)):
		_, got := changedLines(*e.Fixed, *fixed)
		return r.faultAt(e.FixedLine, fmt.Errorf("the fix gives other code: %s", text.OneLine(got, 200)))
	}
	if again, _, _ := r.Try(Example{Code: *fixed, Path: e.Path}); again > 0 {
		return r.faultAt(e.FixedLine, errors.New("the rule flags the fixed code too"))
	}
	return nil
}

// tokensOf leaves out layout, comments and imports, which an example need not spell out.
func tokensOf(code string) []string {
	_, rest := cutImports(code)
	return lex.Texts(lex.Code(rest))
}
