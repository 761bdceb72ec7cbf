package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

const (
	// maxFile is the most bytes of a rule's file.
	maxFile = 64 << 10
	// maxMessage is the most characters that a finding shows, and maxProse those that a brief does.
	maxMessage, maxProse = 200, 300
)

var header = config.Header{Of: "rule", Version: 1}

// keys are those of a heading, in the order in which they are written. Only lists may be repeated.
var (
	keys  = []string{"say", "category", "severity", "paths", "except", "match", "where", "fix", "add", "remove", "import", "watch for"}
	lists = []string{"paths", "except", "where", "import"}
)

var (
	sectionLine = lazy.Regexp(`^--\s*(\pL+)(?:\s+(\S+))?\s*--\s*$`)
	importPath  = lazy.Regexp(`^(static )?[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)+$`)
)

// An entry is a key of the heading, with its value and its first line.
type entry struct {
	key, value string
	line       int
}

// A Fault is what is wrong with a rule, and where.
type Fault struct {
	File  string
	Line  int
	Cause error
}

func (f *Fault) Error() string { return fmt.Sprintf("%s:%d: %v", f.File, f.Line, f.Cause) }

func (r *Rule) faultAt(line int, cause error) error {
	if cause == nil {
		return nil
	}
	return &Fault{r.File(), line, cause}
}

// Parse reads the text of a rule's file, which has "\n" ends.
func Parse(name, content string) (*Rule, error) {
	r := &Rule{Name: name}
	if len(content) > maxFile {
		return nil, fmt.Errorf("%s is past the limit of 64 KiB", r.File())
	} else if err := config.Conflict(r.File(), content); err != nil {
		return nil, err
	}
	lines := strings.Split(content, "\n")
	end := slices.IndexFunc(lines, sectionLine().MatchString)
	if end < 0 {
		end = len(lines)
	}
	entries, err := r.readHeading(lines[:end])
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if err := r.set(e.key, e.value); err != nil {
			return nil, r.faultAt(e.line, fmt.Errorf("%s %w", e.key, err))
		}
	}
	if err := r.readExamples(lines, end); err != nil {
		return nil, err
	}
	if err := r.compile(entries); err != nil {
		return nil, err
	}
	return r, nil
}

// readHeading takes an indented line for more of the value above it.
func (r *Rule) readHeading(lines []string) (entries []entry, _ error) {
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		if err := header.Check(trimmed, i+1); err != nil {
			return nil, r.faultAt(i+1, err)
		}
		key, value, hasColon := strings.Cut(trimmed, ":")
		key = strings.ToLower(strings.TrimSpace(key))
		isKey := hasColon && slices.Contains(keys, key)
		switch {
		case trimmed == "" || line[0] == '#':
		case text.Indent(line) != "" && len(entries) > 0 && !isKey:
			entries[len(entries)-1].value += "\n" + strings.TrimRight(line, " \t")
		case !hasColon:
			return nil, r.faultAt(i+1, errors.New(`this line has no key, such as "say:"; indent it if it continues the one above`))
		case !isKey:
			return nil, r.faultAt(i+1, fmt.Errorf("%q is not a key; the nearest is %q (of %s)", text.OneLine(key, 40), config.Nearest(key, keys), strings.Join(keys, ", ")))
		case lineOf(entries, key) > 0 && !slices.Contains(lists, key):
			return nil, r.faultAt(i+1, fmt.Errorf("%s is on line %d already; a rule has one", key, lineOf(entries, key)))
		default:
			entries = append(entries, entry{key, strings.TrimSpace(value), i + 1})
		}
	}
	return entries, nil
}

func lineOf(entries []entry, key string) int {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return entries[i].line
	}
	return 0
}

func (r *Rule) set(key, value string) (err error) {
	code, words := strings.TrimSpace(text.Dedent(value)), strings.Join(strings.Fields(value), " ")
	if words == "" {
		return errors.New("has no value")
	}
	switch key {
	case "say":
		r.Say = words
	case "category":
		r.Category = lesson.Category(strings.ToLower(words))
		return checkChoice(string(r.Category), lesson.CategoryNames())
	case "severity":
		r.Severity = strings.ToLower(words)
		return checkChoice(r.Severity, config.Severities)
	case "paths":
		r.Paths, err = appendPatterns(r.Paths, words)
	case "except":
		r.Except, err = appendPatterns(r.Except, words)
	case "match":
		r.Match = code
	case "where":
		r.Where = append(r.Where, words)
	case "fix":
		r.Fix = code
	case "add":
		r.Add = words
	case "remove":
		r.Remove = words
	case "import":
		if r.Imports = append(r.Imports, strings.TrimSuffix(words, ";")); !importPath().MatchString(strings.TrimSuffix(words, ";")) {
			return errors.New(`takes one full name, as in "java.util.List" or "static java.util.Objects.hash"`)
		}
	case "watch for":
		r.Caution = words
	}
	return err
}

func checkChoice(word string, choices []string) error {
	if slices.Contains(choices, word) {
		return nil
	}
	return fmt.Errorf("cannot be %q; the nearest is %q (of %s)", text.OneLine(word, 40), config.Nearest(word, choices), strings.Join(choices, ", "))
}

func appendPatterns(patterns []string, words string) ([]string, error) {
	if !strings.Contains(words, "{") {
		words = strings.ReplaceAll(words, ",", " ")
	}
	for word := range strings.FieldsSeq(words) {
		if word = strings.Trim(word, `,"'`); !config.IsPattern(word) {
			return nil, fmt.Errorf("takes path patterns with forward slashes, and %q is not one", word)
		}
		patterns = append(patterns, word)
	}
	return patterns, nil
}

// readExamples reads the sections, of which the first starts at a line.
func (r *Rule) readExamples(lines []string, start int) error {
	for start < len(lines) {
		end := start + 1
		for end < len(lines) && !sectionLine().MatchString(lines[end]) {
			end++
		}
		heading, code := sectionLine().FindStringSubmatch(lines[start]), strings.TrimSpace(text.Dedent(strings.Join(lines[start+1:end], "\n")))
		switch name, last := strings.ToLower(heading[1]), len(r.Examples)-1; {
		case name == "fixed" && (last < 0 || r.Examples[last].IsQuiet || r.Examples[last].Fixed != nil):
			return r.faultAt(start+1, errors.New(`"-- fixed --" must follow a "-- flagged --"`))
		case name == "fixed":
			r.Examples[last].Fixed, r.Examples[last].FixedLine = &code, start+1
		case name == "flagged", name == "quiet":
			r.Examples = append(r.Examples, Example{Code: code, IsQuiet: name == "quiet", Path: heading[2], Line: start + 1})
		default:
			return r.faultAt(start+1, fmt.Errorf("a section %w", checkChoice(name, []string{"flagged", "fixed", "quiet"})))
		}
		start = end
	}
	return nil
}

func (r *Rule) checkMessage() error {
	limit := maxMessage
	if r.IsProse() {
		limit = maxProse
	}
	if r.Say == "" {
		return errors.New(`a rule needs a line "say:", with what to do and why`)
	} else if length := utf8.RuneCountInString(r.Say); length > limit {
		return fmt.Errorf("say has %d characters, past the limit of %d", length, limit)
	}
	return nil
}

// String returns the text of the rule's file.
func (r *Rule) String() string {
	var out strings.Builder
	fmt.Fprintln(&out, header)
	values := map[string][]string{
		"say": {r.Say}, "category": {string(cmp.Or(r.Category, lesson.Style))}, "severity": {r.Severity}, "paths": {strings.Join(r.Paths, " ")}, "except": {strings.Join(r.Except, " ")},
		"match": {r.Match}, "where": r.Where, "fix": {r.Fix}, "add": {r.Add}, "remove": {r.Remove}, "import": r.Imports, "watch for": {r.Caution},
	}
	for _, key := range keys {
		for _, value := range values[key] {
			if key != "match" && key != "fix" {
				value = strings.Join(strings.Fields(value), " ")
			}
			if strings.Contains(value, "\n") {
				fmt.Fprintf(&out, "%s:\n  %s\n", key, strings.ReplaceAll(value, "\n", "\n  "))
			} else if value != "" {
				fmt.Fprintf(&out, "%s: %s\n", key, value)
			}
		}
	}
	for _, e := range r.Examples {
		name := "flagged"
		if e.IsQuiet {
			name = "quiet"
		}
		fmt.Fprintf(&out, "\n-- %s --\n%s\n", strings.TrimSpace(name+" "+e.Path), e.Code)
		if e.Fixed != nil {
			fmt.Fprintf(&out, "-- fixed --\n%s\n", *e.Fixed)
		}
	}
	return out.String()
}
