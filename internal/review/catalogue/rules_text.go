package catalogue

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// The most characters of a reviewer's comment, and of any one piece of code.
const maxComment, maxCode = 120, 100

// firmConfidence is that from which a request about code is given as a plain rule.
const firmConfidence = 0.2

// instruction words a request for code that is yet to be written. A lesson's title
// speaks of code that was found, as in "Remove this", and so cannot serve.
func instruction(a applied) string {
	if isKnownRewrite(a) {
		return knownInstruction(a)
	}
	switch {
	case a.Instruction() != "":
		return text.OneLine(a.Instruction(), 2*maxCode)
	case a.Kind == lesson.Line && a.Add == "":
		return layoutInstruction(a.Remove)
	case isOfImports(a) && a.Becomes == lesson.Nothing && isOfUnused(a):
		return noUnusedImports
	case opensResource(a):
		return closeResources
	case isOfImports(a) && a.Remove == "*":
		return "Import each name, with no wildcard."
	case a.Becomes == lesson.Nothing && isOfUnused(a):
		return "Leave nothing unused."
	case a.Becomes == lesson.Nothing:
		return "Leave out " + noun(a.Target) + "."
	case a.Becomes != "":
		return "Write " + code(a.Becomes) + "."
	case a.Remove != "" && a.Add != "":
		return "Use " + label(a.Add) + " instead of " + label(a.Remove) + "."
	case a.Remove != "" && a.Kind == lesson.Declaration:
		return "Do not write " + label(a.Remove) + "."
	case a.Remove != "":
		return "Avoid " + label(a.Remove) + "."
	case a.Kind == lesson.Declaration:
		return "Add " + label(a.Add) + "."
	}
	return "Use " + label(a.Add) + "."
}

// isKnownRewrite reports whether a lesson is a known point about code. Its own words say what to write and where,
// whereas its request may be only a name for the edit.
func isKnownRewrite(a applied) bool { return a.Origin.IsStated() && a.Kind == lesson.Code }

func knownInstruction(a applied) string {
	if i := slices.IndexFunc(starterInstructions, func(known starterInstruction) bool { return known.id == a.ID }); i >= 0 {
		return starterInstructions[i].text
	}
	return `Give no cause for "` + a.Title() + `"`
}

// saysWhere reports whether a lesson's instruction names the code that it is about.
func saysWhere(a applied) bool {
	switch {
	case isKnownRewrite(a), a.Kind == lesson.Line, a.Instruction() != "", opensResource(a):
		return true
	case a.Becomes == lesson.Nothing:
		return isOfImports(a) || !isOfUnused(a)
	}
	return isOfImports(a) && a.Remove == "*"
}

// isDiscretionary reports whether a request changes what code does, and reviewers mostly let such code pass.
func isDiscretionary(a applied) bool {
	return a.Kind == lesson.Code && a.Add != "{" && !saysWhere(a) && a.Confidence() < firmConfidence
}

func opensResource(a applied) bool {
	return a.Add == "try" && a.Shape[0].Kind == "local_variable_declaration"
}

func isOfImports(a applied) bool { return a.Shape[0].Kind == "import_declaration" }

func isOfUnused(a applied) bool { return slices.ContainsFunc(a.guards(), isUnusedGuard) }

// layoutInstruction is for a line that has a trait; see syntax.File.Traits.
func layoutInstruction(trait string) string {
	if limit, ok := strings.CutPrefix(trait, "line longer than "); ok {
		return "Keep lines within " + limit + "."
	}
	if place, ok := strings.CutPrefix(trait, "missing space "); ok {
		return "Put a space " + place + "."
	}
	switch {
	case trait == "indentation by spaces":
		return "Indent with tabs."
	case trait == "indentation by tabs":
		return "Indent with spaces."
	case trait == "extra empty line":
		return "Never leave two empty lines in a row."
	case strings.HasPrefix(trait, syntax.MarkerPrefix):
		return "Leave no " + code(trait) + " comments."
	}
	return "Leave no " + trait + "."
}

func label(s string) string {
	if tag, ok := strings.CutPrefix(s, syntax.TagPrefix); ok {
		return "the Javadoc tag " + code(tag)
	}
	switch s {
	case syntax.DocLabel:
		return "Javadoc"
	case "{":
		return "braces"
	}
	return code(s)
}

// code marks code in a sentence, where a backtick of its own would end it.
func code(s string) string { return "`" + strings.ReplaceAll(text.OneLine(s, maxCode), "`", "'") + "`" }

// quotable returns a reviewer's words for a request that only names what to avoid, and not what to do instead.
func quotable(a applied) string {
	if a.Kind != lesson.Code || a.Add != "" || isKnownRewrite(a) || isOfImports(a) {
		return ""
	}
	return text.OneLine(a.Best().Comment, maxComment)
}
