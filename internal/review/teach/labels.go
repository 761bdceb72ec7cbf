package teach

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

// ofLabels makes a rule of a modifier or an annotation that a declaration gained or lost.
func (t *Teacher) ofLabels(e edit, change pattern.LabelChange) (*Proposal, error) {
	n, r := change.Before, &rules.Rule{Name: placeholder, Add: change.Add, Remove: change.Remove}
	noun := ""
	for word, kind := range rules.Declarations {
		if kind == n.Kind {
			noun = word
		}
	}
	if strings.Contains(r.Add+r.Remove, syntax.TagPrefix) {
		return nil, errLayout
	}
	r.Match, r.Where = rules.AnyPrefix+noun, keptLabels(e.old, change)
	return t.once(strings.Join(append([]string{r.Match, r.Add, r.Remove}, r.Where...), "\n"), func() (*rules.Rule, error) {
		quote := func(label string) string {
			return map[bool]string{true: "Javadoc", false: "`" + label + "`"}[label == syntax.DocLabel]
		}
		switch {
		case r.Add == "":
			r.Say = fmt.Sprintf("Remove %s from this %s.", quote(r.Remove), noun)
		case r.Remove == "":
			r.Say = fmt.Sprintf("Add %s to this %s.", quote(r.Add), noun)
		default:
			r.Say = fmt.Sprintf("Use %s instead of %s on this %s.", quote(r.Add), quote(r.Remove), noun)
		}
		if name, isAnnotation := strings.CutPrefix(r.Add, "@"); isAnnotation {
			imported := importIn(e.updated, name)
			if imported == "" && e.isPiece && !types.CommonClass(name).IsKnown() {
				imported = e.usualImport(name)
			}
			r.Imports = strings.Fields(imported)
		}
		read, err := reread(r)
		if err != nil {
			return nil, errUnwritten
		}
		flagged := withImports(e.old, declarationAlone(e.old, n, r.Add == "final"), nil)
		if done, ok := withExamples(read, flagged); ok {
			return done, nil
		}
		return nil, errUnwritten
	})
}

// keptLabels returns guards that keep a rule to declarations like this one: with its
// first annotation if it has one, and else with its access, and static or not as it is.
func keptLabels(f *syntax.File, change pattern.LabelChange) (guards []string) {
	n := change.Before
	kept := slices.DeleteFunc(n.Annotations(), func(label string) bool {
		return label == change.Remove || label == "@SuppressWarnings" || label == "@Override"
	})
	switch {
	case len(kept) > 0:
		return []string{`site.labels matches ` + regexp.QuoteMeta(kept[0]) + `\b`}
	case strings.HasPrefix(change.Remove, "@"), n.Is("formal_parameter", "local_variable_declaration"):
		return nil
	}
	site := facts.Site{File: f, Node: n}
	for _, fact := range []facts.Fact{facts.Access, {Subject: facts.Self, Question: "static"}} {
		isAsked := fact == facts.Access && pattern.IsAccess(change.Remove) || change.Add == fact.Question || change.Remove == fact.Question
		if answer := site.Answer(fact); answer != "" && !isAsked {
			guards = append(guards, fact.String()+" is "+answer)
		}
	}
	if facts.IsTest(f) && n.IsType() {
		guards = append(guards, `site.spelled matches Tests?$`)
	}
	return guards
}

// declarationAlone returns a declaration without its body, in what it needs around it.
func declarationAlone(f *syntax.File, n *syntax.Node, mustBeSet bool) string {
	code := spanOf([]*syntax.Node{n}).Of(f.Source)
	if body := n.Child("body"); body != nil {
		code = f.Source[n.Start:body.Start] + "{}"
	}
	code = text.Dedent(pattern.IndentAt(f.Source, n.Start) + code)
	if f.Doc(n).Of(f.Source) != "" {
		code = "/** An example. */\n" + code
	}
	switch {
	case n.Is("local_variable_declaration"), n.IsType() && n.Class() == nil:
		return code
	case n.Is("formal_parameter"):
		code = "void example(" + code + ") {}"
	case n.Is("field_declaration") && mustBeSet && n.Child("declarator").Child("value") == nil:
		code += fmt.Sprintf("\nExample(%s %s) { this.%[2]s = %[2]s; }", n.Child("type").Of(f.Source), n.Name())
	}
	return inClass(code)
}
