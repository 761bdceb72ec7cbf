package rules

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// Code with holes is Java in which `$1` is any one expression, name, type or (with a semicolon) statement, and
// `$1...` all of a list's arguments, or some statements. `(...)`, `{...}` and `"..."` match anything, and keep nothing.

const (
	// maxCode is the most bytes of a match or a fix.
	maxCode = 2000
	// maxRuns bounds the search for a match, since each run of statements may end anywhere.
	maxRuns = 4

	// Java's own parser reads the code, once these names stand for the dots.
	anything, runSuffix = "$anything", "_run"
)

var (
	dots      = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[(<]\s*(?:\$\d+)?(?:\.\.\.|…)\s*[)>]|\{\s*(?:\.\.\.|…)\s*\}|\$\d+(?:\.\.\.|…);?`)
	holeName  = lazy.Regexp(`^\$([1-9]\d?)(` + runSuffix + `)?$`)
	className = lazy.Regexp(`^\p{Lu}\w*\p{Ll}\w*$`)
)

func withoutDots(found string) string {
	bare := strings.NewReplacer("...", "", "…", "", ";", "").Replace(text.Squeezed(found))
	switch {
	case found[0] == '"' || found[0] == '\'':
		return found
	case found[0] == '$':
		return bare + runSuffix + ";"
	case found[0] == '{':
		return "{" + anything + ";}"
	case len(bare) == 2:
		return bare[:1] + anything + bare[1:]
	}
	return bare[:len(bare)-1] + runSuffix + bare[len(bare)-1:]
}

// A frame is what goes around a piece of code to make a file of it.
type frame struct{ head, tail string }

var (
	asExpression = frame{"class Example { Object example() throws Exception { return\n", "\n; } }\n"}
	asStatements = frame{"class Example { Object example() throws Exception {\n", "\n} }\n"}
	asMembers    = frame{"class Example {\n", "\n}\n"}
	asType       = frame{"class Example {\n", "\nexample; }\n"}
	asFile       = frame{"", "\n"}
)

// parseIn returns code's outermost nodes, or nil if it is not what a frame holds. Imports go above the frame.
func parseIn(in frame, imports, code string) (*syntax.File, []*syntax.Node) {
	f, err := syntax.Parse("", imports+in.head+code+in.tail)
	if err != nil || len(f.Problems) > 0 {
		return nil, nil
	}
	start, nodes := len(imports+in.head), []*syntax.Node{}
	f.Root.Walk(func(n *syntax.Node) bool {
		isInside := n.Parent != nil && start <= n.Start && n.End <= start+len(code)
		if isInside {
			nodes = append(nodes, n)
		}
		return !isInside
	})
	isMisplaced := func(n *syntax.Node) bool {
		switch {
		case n.Parent != nodes[0].Parent, n.IsSyntax() && !n.IsEmptyStatement():
			return true
		case in == asFile:
			return !n.IsType() && !n.Is("import_declaration", "package_declaration")
		}
		return in == asStatements && n.Has("public", "protected", "private", "static")
	}
	if slices.ContainsFunc(nodes, isMisplaced) || (in == asExpression || in == asType) && len(nodes) != 1 {
		return nil, nil
	}
	return f, nodes
}

// parseCode reads code with holes in the first frame that takes it.
func parseCode(code string, frames ...frame) (pattern.Run, error) {
	if len(code) > maxCode {
		return nil, errors.New("is past the limit of 2,000 bytes")
	}
	code = dots().ReplaceAllStringFunc(code, withoutDots)
	for _, in := range frames {
		if f, nodes := parseIn(in, "", code); len(nodes) > 0 {
			return runOf(nodes, f.Source), nil
		}
	}
	return nil, errors.New("is not Java: write an expression, a type, or whole statements with their semicolons, with $1 for a hole")
}

func runOf(nodes []*syntax.Node, source string) (run pattern.Run) {
	for _, n := range nodes {
		run = append(run, patternOf(n, source))
	}
	return run
}

func patternOf(n *syntax.Node, source string) *pattern.Pattern {
	p, name := &pattern.Pattern{Kind: n.Kind, Gap: gapBefore(n, source)}, n.Text
	isList := n.Is("argument_list", "type_arguments")
	switch {
	case isList && len(n.Children) == 3 && (n.Children[1].Text == anything || strings.HasSuffix(n.Children[1].Text, runSuffix)):
		name = n.Children[1].Text
	case n.Is("expression_statement"):
		name = n.Children[0].Text
	case n.Is("block") && len(n.Children) == 3 && n.Children[1].Of(source) == anything+";", n.Text == `"..."`, n.Text == `"…"`:
		return p
	}
	switch hole := holeName().FindStringSubmatch(name); {
	case hole != nil:
		p.Hole, _ = strconv.Atoi(hole[1])
		if !isList {
			p.Kind, p.Many = "", hole[2] != ""
		}
	case name == anything:
	case n.Children == nil:
		p.Text = n.Text
	default:
		p.Gap, p.Children = "", runOf(n.Children, source)
	}
	return p
}

func gapBefore(n *syntax.Node, source string) string {
	switch space := source[len(strings.TrimRight(source[:n.Start], " \t\n")):n.Start]; {
	case strings.Contains(space, "\n"):
		if strings.Count(source[:n.Start], "\n") == 1 && strings.HasSuffix(space, "\n") { // it is the frame's
			return ""
		}
		return "\n"
	case space != "":
		return " "
	}
	return ""
}

func parseMatch(code string) (pattern.Run, error) {
	frames := []frame{asExpression, asStatements, asMembers, asType, asFile}
	if className().MatchString(code) {
		frames = []frame{asType}
	} else if strings.HasPrefix(code, "import ") {
		frames = []frame{asFile}
	}
	run, err := parseCode(code, frames...)
	switch {
	case err != nil:
		return nil, err
	case run[0].Kind == "":
		return nil, errors.New("cannot start with a hole by itself, which is any code")
	case hasRunsTogether(run) || len(slices.DeleteFunc(run.Leaves(), func(p *pattern.Pattern) bool { return !p.Many })) > maxRuns:
		return nil, fmt.Errorf("is past the limit of one run of statements in a block, and %d in all", maxRuns)
	}
	return run, nil
}

func hasRunsTogether(run pattern.Run) bool {
	runs := 0
	return slices.ContainsFunc(run, func(p *pattern.Pattern) bool {
		if p.Many {
			runs++
		}
		return runs > 1 || hasRunsTogether(p.Children)
	})
}

// parseFix reads a template as the same sort of code as its match.
func parseFix(code string, match pattern.Run) (pattern.Run, error) {
	kind, frames := match[0].Kind, []frame{asExpression}
	switch {
	case kind == "import_declaration":
		frames = []frame{asFile}
	case kind == "local_variable_declaration", kind == "block", kind == ";", strings.HasSuffix(kind, "_statement"):
		frames = []frame{asStatements}
	case strings.HasSuffix(kind, "_declaration"):
		frames = []frame{asMembers}
	case strings.Contains(kind, "type"):
		frames = []frame{asType}
	}
	isPart := frames[0] == asExpression || frames[0] == asType
	if code == lesson.Nothing && isPart {
		return nil, errors.New("can delete only a whole statement; end the match with a semicolon")
	} else if code == lesson.Nothing {
		return pattern.Run{}, nil
	}
	template, err := parseCode(code, frames...)
	if err != nil && len(code) <= maxCode {
		err = errors.New("is not Java of the same sort as the match: an expression for an expression, statements for statements")
	}
	for _, leaf := range template.Leaves() {
		switch matched := holeIn(match, leaf.Hole); {
		case leaf.IsWildcard():
			return nil, errors.New(`cannot keep what "..." matched; number it in both places, as in "($1...)"`)
		case leaf.Hole == 0:
		case matched == nil:
			return nil, fmt.Errorf("has $%d, which the match has not", leaf.Hole)
		case matched.Kind != leaf.Kind:
			return nil, fmt.Errorf(`must write $%d as the match does, since "($1...)" stands for a whole list`, leaf.Hole)
		}
	}
	return template, err
}

// holeIn returns the first leaf that is a hole with some number, or nil.
func holeIn(run pattern.Run, number int) *pattern.Pattern {
	for _, leaf := range run.Leaves() {
		if leaf.Hole == number && number > 0 {
			return leaf
		}
	}
	return nil
}
