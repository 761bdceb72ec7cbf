package review

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

func (s Scope) hasDropped(name string) bool {
	_, isDropped := s.Dropped[name]
	return isDropped || s.dropsAll
}

// matchesIn returns the matches within a scope's spans, and then those elsewhere on what the change left unused.
func matchesIn(lessons *lesson.Set, file *syntax.File, scope Scope) []lesson.Match {
	matches := scope.recalling.find(lessons, file, scope)
	if declarations := droppedDeclarations(file, scope); len(declarations) > 0 {
		for _, m := range lessons.Find(file, declarations, scope.floor()) {
			isListed := text.Touches(scope.Spans, text.Span{Start: m.Span.Start, End: m.Span.Start + 1})
			if !isListed && m.IsAboutUnused() && scope.hasDropped(m.Site.Node.Name()) {
				matches = append(matches, m)
			}
		}
	}
	// No example can show that an object's field is not there for serialization. Having just lost its use does.
	return slices.DeleteFunc(matches, func(m lesson.Match) bool {
		n := m.Site.Node
		isInstanceField := n.Is("field_declaration") && !n.Has("static")
		return m.Origin.IsStated() && isInstanceField && m.IsAboutUnused() && !scope.hasDropped(n.Name())
	})
}

// droppedDeclarations returns, in order, the headers of the imports, members and variables whose names lost a use.
func droppedDeclarations(file *syntax.File, scope Scope) (spans []text.Span) {
	if scope.Spans == nil || len(scope.Dropped) == 0 {
		return nil
	}
	file.Root.Walk(func(n *syntax.Node) bool {
		declares := n.Is("import_declaration", "method_declaration", "field_declaration", "local_variable_declaration", "formal_parameter")
		if scope.isElsewhere {
			declares = n.Is("method_declaration", "field_declaration") && !n.Has("private")
		}
		if declares && scope.hasDropped(n.Name()) {
			spans = append(spans, text.Span{Start: n.Start, End: n.NameNode().End})
		}
		return true
	})
	return spans
}

// leftUnusedElsewhere returns the members of other files whose last use the change took out of a document.
// Each is reported where that use was, which is in the change and so is shown by every forge.
func (e *Engine) leftUnusedElsewhere(ctx context.Context, doc *Document, scope Scope) (findings []Finding, _ error) {
	if len(scope.Dropped) == 0 {
		return nil, nil
	}
	world := e.worldOf(ctx, doc)
	if world == nil {
		return nil, nil
	}
	byPath := namesLeftToOneFile(world, doc, scope.Dropped)
	for _, otherPath := range slices.Sorted(maps.Keys(byPath)) {
		source, found := world.Source(otherPath)
		if !found || e.LeavesOut(otherPath, source) {
			continue
		}
		other, err := NewDocument(otherPath, source)
		if err != nil {
			continue // past a limit, nothing is sure of it
		}
		other.World = unsharedNames{world, byPath[otherPath]}
		theirs := scope
		theirs.Recall = nil
		theirs.Spans, theirs.Dropped, theirs.isElsewhere, theirs.skipAllFixes = []text.Span{}, byPath[otherPath], true, true
		unused, err := e.checkFile(ctx, other, theirs)
		if err != nil {
			return nil, err
		}
		for _, group := range unused {
			for _, f := range group.Occurrences() {
				message := fmt.Sprintf("The last use of `%s` (%s:%d) was here. %s", f.Method, path.Base(otherPath), other.Lines.Line(f.Span.Start)+1, f.Message)
				f.Message, f.Span = text.OneLine(message, maxMessage), doc.Lines.Trimmed(doc.Lines.Line(scope.Dropped[f.Method]))
				findings = append(findings, f)
			}
		}
	}
	return findings, nil
}

// namesLeftToOneFile returns, by path, the dropped names that the document has no more, and only that file has.
func namesLeftToOneFile(world decl.World, doc *Document, dropped map[string]int) map[string]map[string]int {
	gone := maps.Clone(dropped)
	for _, t := range lex.Code(doc.File.Source) {
		delete(gone, strings.Trim(t.Text, `"`))
	}
	byPath := map[string]map[string]int{}
	for name, offset := range gone {
		if users, isKnown := world.Users(name); isKnown && len(users) == 1 {
			if byPath[users[0]] == nil {
				byPath[users[0]] = map[string]int{}
			}
			byPath[users[0]][name] = offset
		}
	}
	return byPath
}

// unsharedNames is the world of the one file that has some names. Who uses any other is not known.
type unsharedNames struct {
	decl.World
	names map[string]int
}

func (w unsharedNames) Users(word string) (paths []string, isKnown bool) {
	_, isKnown = w.names[word]
	return nil, isKnown
}
