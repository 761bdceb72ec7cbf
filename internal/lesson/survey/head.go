package survey

import "strings"

// A Head is a file's package and imports.
type Head struct {
	Package string
	// Imports are spelled as in "java.util.List" and "static java.util.Objects.hash".
	Imports []string
}

// HeadOf reads the lines before the first type's body. It is far faster than a parse,
// and misses only what shares its line with something else, or takes several.
func HeadOf(source string) (h Head) {
	isInComment := false
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if isInComment || strings.HasPrefix(line, "/*") {
			isInComment = !strings.Contains(line, "*/")
			continue
		}
		var words []string
		if statement, _, isWhole := strings.Cut(line, ";"); isWhole {
			words = strings.Fields(statement)
		}
		switch {
		case strings.HasPrefix(line, "//"):
		case len(words) == 2 && words[0] == "package":
			h.Package = strings.Clone(words[1])
		case len(words) >= 2 && words[0] == "import":
			h.Imports = append(h.Imports, strings.Clone(strings.Join(words[1:], " ")))
		case strings.Contains(line, "{"):
			return h
		}
	}
	return h
}
