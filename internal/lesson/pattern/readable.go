package pattern

import "strings"

// HoleLetter stands for a hole, counted from 1, in code that is meant for people.
func HoleLetter(hole int) string {
	const letters = "xyzuvw"
	return string(letters[max(hole-1, 0)%len(letters)])
}

// Readable writes the run as a person would sketch it: a letter for each hole, and "…" for whatever is in brackets.
func (r Run) Readable() string {
	var out strings.Builder
	r.writeReadable(&out, "")
	return strings.TrimSpace(out.String())
}

func (r Run) writeReadable(out *strings.Builder, parent string) {
	for i, p := range r {
		if p.Children != nil {
			p.Children.writeReadable(out, p.Kind)
			continue
		}
		if p.Gap != "" {
			out.WriteByte(' ')
		}
		switch {
		case p.Many:
			out.WriteString("…")
		case p.Hole == 0:
			out.WriteString(p.token())
		default:
			out.WriteString(holeName(p.Hole, parent, i, len(r)))
		}
	}
}

// holeName goes by a hole's place among its siblings, since a hole has no kind.
func holeName(hole int, parent string, at, siblings int) string {
	isLast := at == siblings-1
	switch parent {
	case "method_invocation", "object_creation_expression", "explicit_constructor_invocation", "annotation":
		if isLast {
			return "(…)"
		}
	case "generic_type":
		if isLast {
			return "<…>"
		}
	case "if_statement", "while_statement", "switch_expression", "synchronized_statement":
		if at == 1 {
			return "(…)"
		}
		return "…"
	case "for_statement", "enhanced_for_statement", "try_statement", "try_with_resources_statement", "catch_clause", "method_declaration":
		if isLast {
			return "{…}"
		}
	}
	return HoleLetter(hole)
}
