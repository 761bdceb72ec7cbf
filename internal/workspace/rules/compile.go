package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// AnyPrefix starts a match that is a kind of declaration, as in "any field".
const AnyPrefix = "any "

// Declarations are the words that may follow AnyPrefix, each with its kind of node.
var Declarations = map[string]string{
	"class": "class_declaration", "interface": "interface_declaration", "enum": "enum_declaration", "record": "record_declaration",
	"method": "method_declaration", "constructor": "constructor_declaration", "field": "field_declaration",
	"parameter": "formal_parameter", "variable": "local_variable_declaration",
}

var (
	label    = lazy.Regexp(`^(@[\pL_$][\pL\pN_$]*|public|protected|private|abstract|static|final|transient|volatile|synchronized|/\*\*)$`)
	subjects = []string{facts.Self, facts.Parent, facts.Call, facts.Statement, facts.Caught, facts.Function, facts.Member, facts.Class, facts.Path}
)

// compile makes the rule's lesson.
func (r *Rule) compile(entries []entry) error {
	faultOf := func(key string, cause error) error { return r.faultAt(max(lineOf(entries, key), 1), cause) }
	if err := r.checkMessage(); err != nil {
		return faultOf("say", err)
	}
	request, unfit, because := lesson.Request{Kind: lesson.Code}, []string{"add", "remove"}, `is for a declaration, as in "match: any field"`
	var err error
	switch word, isDeclaration := strings.CutPrefix(r.Match, AnyPrefix); {
	case r.IsProse():
		request.Target = lesson.Target{Shape: pattern.Run{{Kind: proseKind}}, Given: "any code, for models and agents only"}
		unfit, because = []string{"where", "fix", "add", "remove", "import", "watch for"}, `needs a line "match:"`
	case isDeclaration && !strings.HasSuffix(word, ";"):
		request, err = r.declarationRequest(word)
		unfit, because = []string{"fix"}, `is for code; a declaration takes "add:" or "remove:"`
	default:
		request.Shape, err = parseMatch(r.Match)
	}
	if err != nil {
		return faultOf("match", fmt.Errorf("match %w", err))
	}
	var guards []lesson.Guard
	for _, e := range entries {
		switch {
		case slices.Contains(unfit, e.key):
			err = fmt.Errorf("%s %s", e.key, because)
		case (e.key == "add" || e.key == "remove") && !label().MatchString(e.value):
			err = fmt.Errorf("%s takes one modifier, an annotation such as @Test, or /** for Javadoc", e.key)
		case e.key == "where":
			var g lesson.Guard
			g, err = parseGuard(r.Where[len(guards)], request.Shape)
			guards = append(guards, g)
		}
		if err != nil {
			return r.faultAt(e.line, err)
		}
	}
	var fix *lesson.Fix
	if r.Fix != "" {
		template, err := parseFix(r.Fix, request.Shape)
		if err != nil {
			return faultOf("fix", fmt.Errorf("fix %w", err))
		}
		fix, request.Becomes = &lesson.Fix{Before: request.Shape, After: template, Imports: r.Imports}, cmp.Or(template.String(), lesson.Nothing)
	}
	r.Lesson = r.newLesson(request, guards, fix)
	return nil
}

func (r *Rule) declarationRequest(word string) (lesson.Request, error) {
	request := lesson.Request{Kind: lesson.Declaration, Add: r.Add, Remove: r.Remove}
	request.Shape = pattern.Run{{Kind: Declarations[word]}}
	if Declarations[word] == "" {
		var words []string
		for known := range Declarations {
			words = append(words, AnyPrefix+known)
		}
		slices.Sort(words)
		return request, checkChoice(AnyPrefix+word, words)
	} else if r.Add == r.Remove {
		return request, errors.New(`of a declaration needs a line "add:" or "remove:"`)
	}
	return request, nil
}

// parseGuard also refuses a subject that no site has, since the rule would then be silent for ever.
func parseGuard(line string, shape pattern.Run) (lesson.Guard, error) {
	g, err := lesson.ParseGuard(line)
	if err != nil {
		return g, fmt.Errorf(`%w; write it as in "where: $1.type is List"`, err)
	}
	subject, _, _ := strings.Cut(g.Subject, "/")
	if number, isHole := strings.CutPrefix(subject, "$"); isHole {
		if hole, _ := strconv.Atoi(number); holeIn(shape, hole) == nil {
			return g, fmt.Errorf("match has no hole %s", subject)
		}
	} else if !strings.HasPrefix(subject, ".") && !slices.Contains(subjects, subject) {
		return g, fmt.Errorf("the subject, if it is no hole, %w", checkChoice(subject, subjects))
	}
	return g, nil
}
