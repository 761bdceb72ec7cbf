package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// A list writes a JSON array an item at a time.
type list struct {
	out io.Writer
	// opening is all that comes before the first item, and indent is that of each.
	opening, indent string
	started         bool
}

func (l *list) add(item any) {
	lead := ","
	if !l.started {
		lead, l.started = l.opening, true
	}
	fmt.Fprint(l.out, lead, "\n", l.indent, marshal(item, l.indent))
}

func (l *list) end() {
	if l.started {
		fmt.Fprint(l.out, "\n", l.indent[2:], "]")
	} else {
		fmt.Fprint(l.out, l.opening, "]")
	}
}

// marshal returns a value as JSON whose further lines start with indent.
func marshal(value any, indent string) string {
	encoded, err := encodeJSON(value, indent)
	if err != nil {
		panic(err) // only this package's plain structs come here
	}
	return strings.TrimSuffix(encoded, "\n")
}

func encodeJSON(value any, indent string) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, "  ")
	err := encoder.Encode(value)
	if !strings.Contains(out.String(), "##") { // which is much faster to find out
		return out.String(), err
	}
	return escapeCommands(out.String()), err
}
