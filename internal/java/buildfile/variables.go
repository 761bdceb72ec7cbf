package buildfile

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// maxValues bounds the values that an expression may have.
const maxValues = 128

// variables are the properties and variables of a Gradle project, under names such as "versions.guava".
// One has several values if it is a list, or if it depends on a condition.
type variables struct {
	own map[string][]string
	// catalogs has the entries of the version catalogs. Projects share it.
	catalogs map[string][]string
}

var (
	assignment = lazy.Regexp(`^(?:(?:def|val|var|const|final|static|private|public|String|int|Integer|JavaVersion|JavaLanguageVersion) )*([\w.]+)(?:\["([^"]+)"\])?(?: ?: ?[\w?]+)? ?(?:\+?=|by extra\()([^=].*)`)
	setCall    = lazy.Regexp(`^(?:[\w.]+\.)?set\( ?"([^"]+)" ?,(.*)`)
	mapStart   = lazy.Regexp(`^ ?(?:\[|mapOf\() ?"?[\w.-]+"? ?(?::| to )`)
	mapEntry   = lazy.Regexp(`^ ?"?([\w.-]+)"? ?(?::| to )(.*)`)
	// owner is what may stand before a property's name.
	owner = lazy.Regexp(`^(?:(?:project|rootProject|parent|gradle|ext|extra|properties|it|this)(?:\.|$))+`)
	// operand is a string, a number, a dotted name, or the sign that joins strings.
	operand       = lazy.Regexp(`"[^"]*"|\d[\d.]*|[A-Za-z_][\w.]*|\+`)
	interpolation = lazy.Regexp(`\$\{[^}]*\}|\$[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*`)
	catalogFinder = lazy.Regexp(`\bfind(Version|Library|Bundle|Plugin)$`)
)

// assign records a statement if it sets a variable.
func (v variables) assign(text string, isCertain bool) {
	if found := setCall().FindStringSubmatch(text); found != nil {
		v.set(found[1], found[2], isCertain, 0)
	} else if found := assignment().FindStringSubmatch(text); found != nil {
		v.set(joinKey(owner().ReplaceAllString(found[1], ""), found[2]), found[3], isCertain, 0)
	}
}

func joinKey(outer, inner string) string { return strings.Trim(outer+"."+inner, ".") }

func (v variables) set(key, expression string, isCertain bool, depth int) {
	if len(key) > maxValueSize || len(v.own) > 4*maxFiles {
		return
	}
	if !mapStart().MatchString(expression) || depth > 4 {
		values := v.evaluate(expression)
		if !isCertain {
			values = slices.Concat(v.own[key], values)
		}
		if len(values) > 0 {
			v.own[key] = values[:min(len(values), maxValues)]
		}
		return
	}
	for rest := upTo(expression[strings.IndexAny(expression, "[(")+1:], ""); rest != ""; {
		entry := upTo(rest, ",")
		if found := mapEntry().FindStringSubmatch(entry); found != nil {
			v.set(joinKey(key, found[1]), found[2], isCertain, depth+1)
		}
		rest = rest[min(len(entry)+1, len(rest)):]
	}
}

// lookUp returns the values of the longest start of a dotted name that is known, so that ".get().toInt()" does no harm.
func (v variables) lookUp(dotted string) []string {
	for key := owner().ReplaceAllString(dotted, ""); key != "" && len(key) <= maxValueSize; key = key[:max(strings.LastIndexByte(key, '.'), 0)] {
		if values, found := v.own[key]; found {
			return values
		}
		if values, found := v.catalogs[key]; found {
			return values
		}
	}
	return nil
}

// evaluate returns the literals in an expression, and the values of the variables in it. It calls nothing.
func (v variables) evaluate(expression string) (values []string) {
	var previous string
	// left is how many values the previous operand had.
	var left int
	for _, at := range operand().FindAllStringIndex(expression, 8*maxValues) {
		text := expression[at[0]:at[1]]
		if text == "+" {
			previous = text
			continue
		}
		found := v.operand(text, previous, strings.HasSuffix(expression[:at[0]], previous+"["))
		last := len(values) - 1
		completesNotation := previous == "+" && left == 1 && strings.HasSuffix(values[last], ":") // as in "group:artifact:" + version
		if completesNotation && len(values[last]) < maxValueSize {
			values[last] += first(found)
		} else {
			values, left = append(values, found...), len(found)
		}
		if previous = text; len(values) >= maxValues {
			return values[:maxValues]
		}
	}
	return values
}

// operand returns the values of a string, a number or a name that follows another.
func (v variables) operand(text, previous string, isIndex bool) []string {
	if _, release, isRelease := strings.Cut(text, "VERSION_"); isRelease && parseRelease(release) != 0 {
		return []string{release}
	}
	switch {
	case len(text) > maxValueSize || catalogFinder().MatchString(text):
		return nil
	case text[0] >= '0' && text[0] <= '9':
		return []string{text}
	case text[0] != '"':
		return v.lookUp(text)
	}
	text = text[1 : len(text)-1]
	if found := catalogFinder().FindStringSubmatch(previous); found != nil {
		table := map[string]string{"Version": "versions.", "Bundle": "bundles.", "Plugin": "plugins."}[found[1]]
		return v.catalogs["libs."+table+accessor(text)]
	}
	isProperty := strings.HasSuffix(strings.ToLower(previous), "property") || owner().MatchString(previous) && strings.HasSuffix(previous, ".get")
	switch {
	case isProperty:
		return v.own[text]
	case isIndex && previous != "":
		return v.own[joinKey(owner().ReplaceAllString(previous, ""), text)]
	}
	return v.interpolate(text)
}

// interpolate fills in the variables in a string. Those that are unknown stay as they are.
func (v variables) interpolate(text string) []string {
	evaluate := func(code string) []string {
		return v.evaluate(strings.ReplaceAll(strings.Trim(code, "${}"), "'", `"`))
	}
	if text != "" && interpolation().FindString(text) == text {
		return evaluate(text)
	}
	text = interpolation().ReplaceAllStringFunc(text, func(code string) string {
		if values := evaluate(code); len(values) > 0 {
			return values[0]
		}
		return code
	})
	if len(text) > maxValueSize {
		return nil
	}
	return []string{text}
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

var propertyLine = lazy.Regexp(`(?m)^[ \t]*([\w.-]+)[ \t]*[=: \t][ \t]*(\S+)`)

// parseProperties reads a gradle.properties.
func parseProperties(content string) map[string][]string {
	properties := map[string][]string{}
	for _, found := range propertyLine().FindAllStringSubmatch(strings.TrimPrefix(content, "\ufeff"), -1) {
		if len(found[2]) <= maxValueSize {
			properties[found[1]] = found[2:]
		}
	}
	return properties
}
