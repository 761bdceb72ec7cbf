package verify

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

const linked doubt = "A Javadoc comment refers to this name, and its link would break."

var (
	// tagReference matches what a tag refers to, such as Map#put(Object, Object), on its own line or the next.
	tagReference = lazy.Regexp(`@(?:link|linkplain|value|see|throws|exception)[\s*/]+([\pL\pN_$.#/]+(?:\([^)]*\))?)`)
	// markdownReference matches a reference in brackets, as the comments that start with /// have them.
	markdownReference = lazy.Regexp(`\[([\pL\pN_$.#/]+(?:\([^)]*\))?)\]`)
	referencePart     = lazy.Regexp(`[.#]?[\pL\pN_$]+`)
)

// isLinked reports whether the file's Javadoc refers to a class by its simple name, or to a member by "#" and its name.
func (s side) isLinked(name string) bool {
	if bare := strings.TrimPrefix(name, "#"); s.file.Mentions(bare) == s.file.Count(bare) {
		return false
	}
	type key struct{}
	return syntax.Remember(s.file, key{}, func() map[string]bool { return linkedNames(s.file.Source) })[name]
}

func linkedNames(source string) map[string]bool {
	names := map[string]bool{}
	for _, t := range lex.All(source) {
		var references [][]string
		if strings.HasPrefix(t.Text, "///") {
			references = markdownReference().FindAllStringSubmatch(t.Text, -1)
		} else if !strings.HasPrefix(t.Text, "/**") {
			continue
		}
		for _, reference := range append(references, tagReference().FindAllStringSubmatch(t.Text, -1)...) {
			for _, name := range referencePart().FindAllString(reference[1], -1) {
				names[name] = true
			}
		}
	}
	return names
}
