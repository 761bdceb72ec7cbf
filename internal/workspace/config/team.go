package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

const (
	// TeamDir is the folder, at the top of a checkout, of what a team commits.
	TeamDir = ".ragrev"
	// TeamFile is the path of the team's settings in a checkout.
	TeamFile = TeamDir + "/config.toml"

	teamVersion = 1
	// The decoder of TOML takes far more memory than its input, and the more the deeper that is.
	maxSettings, maxNesting = 1 << 20, 8
)

// Severities are the names of the severities, from least to most.
var Severities = []string{"hint", "info", "warning", "error"}

// FailLevels are the values of the fail level.
var FailLevels = append([]string{"none"}, Severities...)

// Team holds the settings that a team commits. A checkout is untrusted, so none
// names a program, a model or a server. An empty value means the default.
type Team struct {
	// Base is the branch whose merge base changes are counted from.
	Base          string
	MinConfidence *float64
	FailLevel     string
	// Severity is that of a finding whose lesson is not in LessonSeverity, nor its category in CategorySeverity.
	Severity                         string
	LessonSeverity, CategorySeverity map[string]string
	// Mute holds the IDs of lessons, and Enable those of quiet ones, or the names of the catalogue's points.
	Mute, Enable     []string
	Include, Exclude []string
}

// freeText matches the strings and comments of TOML.
var freeText = lazy.Regexp(`(?s)"""(?:[^\\]|\\.)*?"{3,5}|'''.*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*`)

// nesting returns the most brackets that are open at once, or dots that are in one key.
func nesting(content string) (most int) {
	open, dots := 0, 0
	for _, c := range freeText().ReplaceAllString(content, "") {
		switch c {
		case '[', '{':
			open++
		case ']', '}':
			open--
		case '.':
			dots++
		case '=', ',', '\n':
			dots = 0
		}
		most = max(most, open, dots)
	}
	return most
}

// LoadTeam reads the settings of a checkout. Its error names every
// faulty setting, and the sound ones are returned with it.
func LoadTeam(c Checkout) (Team, error) {
	var t Team
	content, err := c.ReadFile(TeamFile)
	if err != nil {
		return t, err
	}
	if len(content) > maxSettings || nesting(content) > maxNesting {
		return t, fmt.Errorf("%s is past the limit of 1 MiB, or of %d levels of nesting", TeamFile, maxNesting)
	}
	var table map[string]toml.Primitive
	meta, err := toml.Decode(content, &table)
	if err != nil {
		return t, cmp.Or(Conflict(TeamFile, content), located(err))
	}
	if version, ok := table["version"]; ok {
		if err := meta.PrimitiveDecode(version, new(setter(checkTeamVersion))); err != nil {
			return t, located(err) // the other keys may mean something else
		}
	}
	setters := t.setters()
	var faults []error
	set := func(key string, value toml.Primitive, s setter) bool {
		named := setter(func(v any) error {
			if err := s(v); err != nil {
				return fmt.Errorf("%s %w", key, err)
			}
			return nil
		})
		err := meta.PrimitiveDecode(value, &named)
		faults = append(faults, located(err))
		return err == nil
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		s, known := setters[key]
		if !known {
			keys := slices.Sorted(maps.Keys(setters))
			set(fmt.Sprintf("%q", key), table[key], func(any) error {
				return fmt.Errorf("is not a setting; the nearest is %q (of %s)", Nearest(key, keys), strings.Join(keys, ", "))
			})
			continue
		}
		var entries map[string]toml.Primitive
		if !set(key, table[key], s) || !strings.HasSuffix(key, "-severity") || meta.PrimitiveDecode(table[key], &entries) != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			set(name, entries[name], t.severitySetter(key, name))
		}
	}
	for _, ids := range [][]string{t.Mute, t.Enable} {
		for i, id := range ids {
			ids[i] = strings.ToLower(id)
		}
	}
	return t, errors.Join(faults...)
}

// A setter checks one value and stores it. The decoder adds the line to its error.
type setter func(value any) error

func (s setter) UnmarshalTOML(value any) error { return s(value) }

func located(err error) error {
	if fault, ok := errors.AsType[toml.ParseError](err); ok {
		if fault.Position.Line == 0 { // a table that only a dotted key implies
			return fmt.Errorf("%s: %s", TeamFile, fault.Message)
		}
		return fmt.Errorf("%s:%d: %s", TeamFile, fault.Position.Line, fault.Message)
	}
	return err
}

func checkTeamVersion(value any) error { return checkVersion(value, teamVersion) }

func checkVersion(value any, newest int64) error {
	if version, _ := value.(int64); version > newest {
		return fmt.Errorf("version %d is for a newer ragrev-lsp; upgrade to use it", version)
	} else if version < 1 {
		return fmt.Errorf("version takes the number %d", newest)
	}
	return nil
}

func (t *Team) setters() map[string]setter {
	return map[string]setter{
		"version":    checkTeamVersion,
		"fail-level": oneOf(&t.FailLevel, FailLevels),
		"severity":   oneOf(&t.Severity, Severities),
		"mute":       listOf(&t.Mute, "lesson IDs", func(string) bool { return true }),
		"enable":     listOf(&t.Enable, "lesson IDs", func(string) bool { return true }),
		"include":    listOf(&t.Include, "path patterns", IsPattern),
		"exclude":    listOf(&t.Exclude, "path patterns", IsPattern),
		"base": func(value any) error {
			if t.Base, _ = value.(string); t.Base == "" {
				return errors.New(`takes a branch in quotes, such as "origin/develop"`)
			}
			return nil
		},
		"min-confidence": func(value any) error {
			x, ok := value.(float64)
			if whole, isWhole := value.(int64); isWhole {
				x, ok = float64(whole), true
			}
			if inRange := x >= 0 && x <= 1; !ok || !inRange {
				return errors.New("takes a number from 0 to 1, without quotes")
			}
			t.MinConfidence = &x
			return nil
		},
		"lesson-severity":   tableOf(&t.LessonSeverity, `[lesson-severity], and below it ID = "error"`),
		"category-severity": tableOf(&t.CategorySeverity, `[category-severity], and below it bug = "error"`),
	}
}

// severitySetter returns the setter of one entry in a table of severities.
func (t *Team) severitySetter(table, name string) setter {
	return func(value any) error {
		if _, misplaced := t.setters()[name]; misplaced {
			return fmt.Errorf("belongs above [%s]", table)
		}
		severities, key := t.LessonSeverity, strings.ToLower(name)
		if table == "category-severity" {
			severities = t.CategorySeverity
			if categories := lesson.CategoryNames(); !slices.Contains(categories, key) {
				return fmt.Errorf("is not a category; the nearest is %q (of %s)", Nearest(key, categories), strings.Join(categories, ", "))
			}
		}
		var severity string
		if err := oneOf(&severity, Severities)(value); err != nil {
			return err
		}
		severities[key] = severity
		return nil
	}
}

func tableOf(target *map[string]string, example string) setter {
	return func(value any) error {
		if _, ok := value.(map[string]any); !ok {
			return errors.New("is a table: write " + example)
		}
		*target = map[string]string{}
		return nil
	}
}

func oneOf(target *string, choices []string) setter {
	return func(value any) error {
		word := fmt.Sprint(value)
		if !slices.Contains(choices, word) {
			return fmt.Errorf("cannot be %q; the nearest is %q (of %s)", word, Nearest(word, choices), strings.Join(choices, ", "))
		}
		*target = word
		return nil
	}
}

func listOf(target *[]string, what string, valid func(string) bool) setter {
	return func(value any) error {
		items, ok := value.([]any)
		if !ok {
			return fmt.Errorf(`takes a list of %s, as in ["a", "b"]`, what)
		}
		var list []string
		for _, item := range items {
			s, ok := item.(string)
			if !ok || !valid(s) {
				return fmt.Errorf("takes %s in quotes, and %#v is not one", what, item)
			}
			list = append(list, s)
		}
		*target = list
		return nil
	}
}

// Nearest returns the choice that a word was most likely meant to be.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	if meant := synonyms[word]; slices.Contains(choices, meant) {
		return meant
	}
	distance := func(choice string) int {
		if strings.Contains(choice, word) {
			return 0
		}
		return levenshtein.ComputeDistance(word, choice)
	}
	return slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
}

// synonyms are what other tools call the same thing.
var synonyms = map[string]string{
	"threshold": "min-confidence", "ignore": "exclude", "paths": "include", "disable": "mute",
	"never": "none", "off": "none", "note": "info", "notice": "info",
}
