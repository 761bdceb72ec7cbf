package dismissal

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	version = 1
	header  = "# ragrev dismissals, format "
)

// A list is the content of a file: a header, then one JSON object a line, sorted.
type list struct {
	all []Dismissal
	// notes has the comment lines above each dismissal, by its ID, and tail those after the last.
	notes map[string]string
	tail  string
}

func parse(content string) (l list, fault error) {
	l.notes = map[string]string{}
	var notes strings.Builder
	for i, line := range strings.Split(content, "\n") {
		line = strings.TrimSpace(line)
		var d Dismissal
		switch format, isHeader := strings.CutPrefix(line, header); {
		case line == "", isHeader && format == strconv.Itoa(version):
		case isHeader:
			if n, err := strconv.Atoi(format); err == nil && n > version {
				return list{}, fmt.Errorf("written by a newer ragrev-lsp (format %d; this one reads up to %d); upgrade to use it", n, version)
			}
			return list{}, fmt.Errorf(`line %d names no known format; write it as "%s%d"`, i+1, header, version)
		case line[0] == '#':
			notes.WriteString(line + "\n")
		case json.Unmarshal([]byte(line), &d) == nil && len(d.Asks) > 0:
			if l.all = append(l.all, d); notes.Len() > 0 {
				l.notes[d.ID()] += notes.String()
				notes.Reset()
			}
		case fault == nil:
			fault = fmt.Errorf("line %d is not a dismissal; mend or remove it", i+1)
		}
	}
	l.tail = notes.String()
	return l, fault
}

// String returns the file's content.
func (l list) String() string {
	ids := map[string]string{} // by line
	for _, d := range l.all {
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(d) // strings always marshal
		ids[line.String()] = d.ID()
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s%d\n", header, version)
	notes := maps.Clone(l.notes)
	for _, line := range slices.Sorted(maps.Keys(ids)) {
		out.WriteString(notes[ids[line]] + line)
		delete(notes, ids[line]) // a merge can leave one dismissal with two messages
	}
	return out.String() + l.tail
}
