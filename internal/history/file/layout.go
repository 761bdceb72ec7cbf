package file

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

const (
	// probeLines and probeBytes bound the start of a file that decides its layout.
	probeLines = 200
	probeBytes = 4 << 20
	separators = "\t,;|"
)

type format int

const (
	jsonFormat format = iota
	tableFormat
	pairsFormat
)

// A layout says how a file's text divides into rows.
type layout struct {
	format format
	// skip counts the lines before the first row: titles and the header.
	skip int
	// The rest describes a table.
	separator byte
	// padded says that a space follows each separator.
	padded  bool
	columns columns
	width   int
}

// rows gives a file's rows, good and bad. An error is one of reading, and ends them.
func (l layout) rows(file io.Reader) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		in := newInput(file)
		for range l.skip {
			in.readLine()
		}
		next := tableReader{l, in}.next
		switch l.format {
		case jsonFormat:
			next = (&jsonReader{in: in}).next
		case pairsFormat:
			next = pairReader{in}.next
		}
		for {
			r, ok := next()
			if in.err != nil && !errors.Is(in.err, io.EOF) {
				yield(row{}, in.err) // r may be cut short
				return
			}
			if !ok || !yield(r, nil) {
				return
			}
		}
	}
}

func (l layout) mayHaveDates() bool {
	return l.format == jsonFormat || l.columns.has(colDate) || l.columns.has(colRevisedDate)
}

var startsJSON = lazy.Regexp(`^\s*(?:(?:\[\s*)?\{\s*(?:["'}]|$)|\[\s*\]?\s*$)`)

// detect finds a file's layout from its content, since extensions often lie.
func detect(file io.Reader) (layout, error) {
	head, err := io.ReadAll(io.LimitReader(file, probeBytes))
	if err != nil {
		return layout{}, err
	}
	switch magic := string(head[:min(len(head), 4)]); {
	case magic == "PK\x03\x04", magic == "\xd0\xcf\x11\xe0":
		return layout{}, errors.New("a workbook or a zip archive, not text; save the sheet as CSV, or unpack the archive")
	case strings.HasPrefix(magic, "\x1f\x8b"), magic == "\x28\xb5\x2f\xfd":
		return layout{}, errors.New("compressed data, not text; unpack it first")
	}
	var lines []string
	for in := newInput(bytes.NewReader(head)); len(lines) < probeLines && in.peek(1); in.drop(1) {
		lines = append(lines, in.ahead[0].text)
	}

	var incomplete error // about a header that lacks a column
	candidates := separators
	for i, s := range lines {
		if declared, ok := strings.CutPrefix(strings.ToLower(strings.Trim(s, `" `)), "sep="); ok && len(declared) == 1 {
			candidates = declared + separators
		}
		if incomplete == nil && startsJSON().MatchString(s) {
			return layout{format: jsonFormat, skip: i}, nil
		}
		if strings.Contains(s, "{") {
			continue // in a method, f(id, code, comment) is no header
		}
		for _, separator := range []byte(candidates) {
			names := splitLine(s, separator)
			found, err := findColumns(names)
			missing := found.missing()
			resemblesHeader := found.has(colCode) || found.has(colComment) || found.count() > 1
			switch {
			case len(names) < 2:
			case missing == "" && err != nil:
				return layout{}, fmt.Errorf("line %d: %w", i+1, err)
			case missing == "":
				padded := strings.Count(s, string(separator)+" ") >= len(names)-1
				return layout{format: tableFormat, skip: i + 1, separator: separator, padded: padded, columns: found, width: len(names)}, nil
			case incomplete == nil && resemblesHeader:
				incomplete = fmt.Errorf("line %d: the header has no %q column, only %s; rename or add it",
					i+1, missing, quote(strings.Join(names, ", ")))
			}
		}
	}
	headerless, err := detectPairs(lines)
	if errors.Is(err, errNoPairs) {
		return layout{}, whyUnknown(head, lines, incomplete)
	} else if err != nil {
		return layout{}, cmp.Or(incomplete, err)
	}
	return headerless, nil
}

func whyUnknown(head []byte, lines []string, incomplete error) error {
	const formats = `JSON Lines, a CSV or TSV whose header names "code" and "comment", or lines of method<TAB>comment`
	first := slices.IndexFunc(lines, func(s string) bool { return strings.TrimSpace(s) != "" })
	_, _, err := text.Decode(head)
	switch {
	case first < 0:
		return errors.New("the file is empty; export the reviews again")
	case err != nil:
		return fmt.Errorf("%w; give %s", err, formats)
	case incomplete != nil:
		return incomplete
	}
	return fmt.Errorf("unknown format: line %d is %s, which is neither a header nor a method and a comment; give %s", first+1, quote(lines[first]), formats)
}
