package mine

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

func TestTidyDropsALabelButNotASubject(t *testing.T) {
	for comment, want := range map[string]string{
		"nit: please add braces":                 "Add braces.",
		"(optional) add braces":                  "Add braces.",
		"Style - add braces":                     "Add braces.",
		"style nit: add braces":                  "Add braces.",
		"Minor. Add braces":                      "Add braces.",
		"suggestion: add braces":                 "Add braces.",
		"Optional is not meant for fields":       "Optional is not meant for fields.",
		"nit: Optional.of throws on null":        "Optional.of throws on null.",
		"Optional::isPresent is shorter":         "Optional::isPresent is shorter.",
		"Optional<String> says it may be absent": "Optional<String> says it may be absent.",
		"style guide asks for braces":            "Style guide asks for braces.",
		"imo: add braces":                        "Add braces.",
		"Maybe add braces, I think":              "Add braces.",
		"Maybe.just throws on null":              "Maybe.just throws on null.",
		"minor version must go up":               "Minor version must go up.",
	} {
		if got := toSentence(comment); got != want {
			t.Errorf("%q became %q, want %q", comment, got, want)
		}
	}
}

var writtenHole = regexp.MustCompile(`\$\d`)

func isUnclear(message string) bool {
	return message == "" || writtenHole.MatchString(message) || strings.HasPrefix(message, "Remove this.")
}

// No comment here can be quoted, so each message is built from its edit.
func TestABuiltMessageNamesItsCodeAndGivesAReason(t *testing.T) {
	for marked, want := range map[string]string{
		"show(«Paths.get»Path.of»(dir#, name#));":                         "Write `Path.of(dir, name)` instead.",
		"show(«all#.size() == 0»all#.isEmpty()»);":                        "Write `x.isEmpty()` instead of `x.size() == 0`.",
		"«Trace.dump(state#);\n        »»go#();":                          "Remove the call of `Trace.dump`.",
		"show(«String.valueOf(n#).trim()»Text.of(n#)»);":                  "Write `Text.of(n)` instead.",
		"if (ready#)«\n            go#();» {\n            go#();\n    }»": "Add missing braces.",
		"log.warn(\"Lost step #«.»»\");":                                  "Drop the full stop at the end of the log message.",
	} {
		h := &minetest.History{}
		for i := range 5 {
			h.Ask(t, "tidy", inMethod(i, marked))
		}
		result := learn(t, h, Options{})
		before, _ := minetest.Versions(strings.ReplaceAll(marked, "#", ""))
		if got := said(t, result, before); !slices.Contains(strings.Split(got, "|"), want+" That is often asked for here.") {
			t.Errorf("%s: %q", before, got)
		}
		for _, l := range result.Lessons {
			if isUnclear(l.Title()) || writtenHole.MatchString(l.Where()) {
				t.Errorf("%s: %q on %s", before, l.Title(), l.Where())
			}
		}
	}
}

func TestAReasonInACommentThatIsNotShownIsNoReason(t *testing.T) {
	h := &minetest.History{}
	for i := range 5 {
		h.Ask(t, "Drop the period because logs have none", inMethod(i, "log.warn(\"Lost step #«.»»\");"))
	}
	if got := said(t, learn(t, h, Options{}), `log.warn("Gone.");`); !strings.HasSuffix(got, ". That is often asked for here.") {
		t.Errorf("%q", got)
	}
}
