package catalogue

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// maxValues is how many of a guard's values are named.
const maxValues = 4

// guards returns what holds wherever a lesson applies, as far as that tells a reader anything.
// Most of a lesson's own guards only keep it to the sort of code that was seen, whereas its rules' were chosen to tell cases apart.
func (a applied) guards() (all []lesson.Guard) {
	add := func(g lesson.Guard) {
		g.Values = slices.DeleteFunc(slices.Clone(g.Values), func(v string) bool { return v == "" })
		slices.Sort(g.Values)
		g.Values = slices.Compact(g.Values)
		if slices.Equal(g.Values, []string{"no"}) { // so that there is one way to say it
			g.Values, g.Not = []string{"yes"}, !g.Not
		}
		isKnown := slices.ContainsFunc(all, func(other lesson.Guard) bool { return other.Fact == g.Fact && other.Not == g.Not })
		if len(g.Values) > 0 && !slices.Equal(g.Values, []string{"no", "yes"}) && !isKnown {
			all = append(all, g)
		}
	}
	for _, g := range a.rules[0].Guards {
		if g, ok := inEvery(a.rules[1:], g); ok && (!isKnownRewrite(a) || isAboutFile(g)) {
			add(g)
		}
	}
	for _, g := range a.Guards {
		isTelling := g.Question == "fields" || g.Question == "variable" || g.Subject == facts.Member
		if isAboutFile(g) || isTelling && !a.Origin.IsStated() {
			add(g)
		}
	}
	return all
}

// inEvery widens a guard until it holds in each of some rules, if it can.
func inEvery(rules []lesson.Rule, g lesson.Guard) (lesson.Guard, bool) {
	for _, r := range rules {
		i := slices.IndexFunc(r.Guards, func(other lesson.Guard) bool { return other.Fact == g.Fact && other.Not == g.Not })
		if i < 0 || g.Not && !slices.Equal(g.Values, r.Guards[i].Values) {
			return g, false
		}
		g.Values = slices.Concat(g.Values, r.Guards[i].Values)
	}
	return g, true
}

func isUnusedGuard(g lesson.Guard) bool { return g.Fact == facts.Used && g.Not }

func isInterfaceGuard(g lesson.Guard) bool {
	return g.Subject == facts.Self && !g.Not && slices.Equal(g.Values, []string{"interface_body."})
}

// where says what code some lessons are about, as in "private fields and methods, outside tests".
func where(lessons []applied) string {
	var places []place
	for _, a := range lessons {
		p := placeOf(a)
		i := slices.IndexFunc(places, func(other place) bool {
			return other.access == p.access && slices.Equal(other.conditions, p.conditions)
		})
		if i < 0 {
			places = append(places, p)
		} else if len(p.nouns) > 0 && !slices.Contains(places[i].nouns, p.nouns[0]) {
			places[i].nouns = append(places[i].nouns, p.nouns[0])
		}
	}
	isShared := !slices.ContainsFunc(places, func(p place) bool { return !slices.Equal(p.conditions, places[0].conditions) })
	var parts []string
	for i, p := range places {
		part := []string{strings.TrimSpace(p.access + " " + english.WordSeries(p.nouns, "and"))}
		if !isShared || i == len(places)-1 {
			part = append(part, p.conditions...)
		}
		parts = append(parts, strings.Trim(strings.Join(part, ", "), ", "))
	}
	if slices.Contains(parts, "") { // one of them holds everywhere
		return ""
	} else if isShared {
		return strings.Join(parts, ", and ")
	}
	return strings.Join(parts, "; also ")
}

// A place is some kinds of code, under the same conditions.
type place struct {
	access     string
	nouns      []string
	conditions []string
}

func placeOf(a applied) (p place) {
	if opensResource(a) {
		return p
	}
	if !saysWhere(a) {
		p.nouns = []string{noun(a.Target)}
	}
	var inside, outside []string
	isInInterface := slices.ContainsFunc(a.guards(), isInterfaceGuard)
	for _, g := range a.guards() {
		switch {
		case isInterfaceGuard(g):
			p.conditions = append(p.conditions, "in interfaces")
		case a.Instruction() != "" && a.IsReason(g): // which that gives
		case g.Subject == facts.Path && g.Not:
			outside = append(outside, code(g.Question))
		case g.Subject == facts.Path:
			inside = append(inside, code(g.Question))
		case g.Fact == facts.Access && len(p.nouns) > 0 && !isInInterface: // where no modifier means public
			p.access = accessOf(g)
		case g.Fact == facts.Used && (!g.Not || a.Becomes == lesson.Nothing), g.Fact == facts.Access, g.Fact == facts.Namesake:
		default:
			p.conditions = append(p.conditions, condition(g))
		}
	}
	switch {
	case a.Kind != lesson.Declaration:
	case a.Add == "final" && a.Shape[0].Kind != "method_declaration" && a.Shape[0].Kind != "class_declaration":
		p.conditions = append(p.conditions, "if never assigned again")
	case a.Add == "static":
		p.conditions = append(p.conditions, "if they need no instance")
	case a.Add == "private":
		p.conditions = append(p.conditions, "if no other class needs them")
	}
	slices.Sort(outside)
	if slices.Sort(inside); len(inside) > 0 {
		p.conditions = append(p.conditions, "in folders with "+english.WordSeries(inside, "and")+" in their path")
	}
	if len(outside) > 0 {
		p.conditions = append(p.conditions, "outside "+english.WordSeries(outside, "and")+" folders")
	}
	return p
}

func accessOf(g lesson.Guard) string {
	levels := slices.DeleteFunc([]string{"public", "protected", "package", "private"}, func(level string) bool { return slices.Contains(g.Values, level) == g.Not })
	if slices.Contains(levels, "public") && slices.Contains(levels, "private") {
		return ""
	}
	return strings.Replace(english.WordSeries(levels, "or"), "package", "package-private", 1)
}

// nouns name the kinds and roles of code whose names in the grammar are not plain.
var nouns = map[string]string{
	"field_declaration": "fields", "method_declaration": "methods", "constructor_declaration": "constructors", "class_declaration": "classes",
	"interface_declaration": "interfaces", "enum_declaration": "enums", "record_declaration": "records", "import_declaration": "imports",
	"local_variable_declaration": "local variables", "formal_parameter": "parameters", "catch_formal_parameter": "`catch` parameters",
	"enhanced_for_statement": "for-each variables", "enhanced_for_statement.type": "for-each variables", "local_variable_declaration.type": "local variables",
	"if_statement": "`if` statements", "if_statement.consequence": "the body of an `if`", "if_statement.alternative": "the body of an `else`",
	"for_statement.body": "the body of a `for`", "enhanced_for_statement.body": "the body of a for-each", "while_statement.body": "the body of a `while`",
	"argument_list.": "arguments", "method_invocation": "calls", "object_creation_expression": "`new` expressions", "throws": "`throws` clauses",
	"interface_body.": "members of interfaces", "class_body.": "members of classes", "binary_expression": "operations",
}

func noun(t lesson.Target) string {
	first := t.Shape[0]
	switch {
	case nouns[t.Role] != "" && first.Children == nil:
		return nouns[t.Role]
	case first.Children != nil || first.Text != "":
		return "code like " + code(t.Shape.Readable())
	case t.Role == "":
		return kindNoun(cmp.Or(first.Kind, "declaration"))
	}
	return "the " + t.Where()
}

func kindNoun(kind string) string {
	return cmp.Or(nouns[kind], english.PluralWord(2, strings.ReplaceAll(strings.TrimSuffix(kind, "."), "_", " "), ""))
}

// subjects name what a fact is about.
var subjects = map[string]string{
	facts.Self: "it", facts.Parent: "the code around it", facts.Call: "the call", facts.Statement: "the statement", facts.Caught: "the caught exception",
	facts.Function: "the function", facts.Member: "the enclosing member", facts.Class: "the class",
}

// predicates word the answer "yes" to a question, and its opposite.
var predicates = map[string][2]string{
	"closed": {"is closed", "is not closed"}, "escapes": {"is handed on", "is not handed on"}, "exits": {"always returns or throws", "can fall through"},
	"instance": {"uses the instance", "needs no instance"}, "nullable": {"may be null", "is not meant to be null"}, "loop": {"is in a loop", "is not in a loop"},
	"overrides": {"overrides a method", "overrides nothing"}, "documented": {"has Javadoc", "has no Javadoc"}, "resource": {"is a resource", "is not a resource"},
	"remark": {"has a comment beside it", "has no comment beside it"}, "commented": {"holds a comment", "holds no comment"},
}

// aspects word the other questions.
var aspects = map[string]string{
	"typeword": "has a type whose name ends in", "verb": "has a name that starts with", "name": "is named", "type": "has the type", "callee": "calls",
	"maker": "gets its value from", "value": "has as its value a", "kind": "is a", "variable": "is a", "access": "is", "fields": "has only fields that are",
	"within": "is within a", "declarer": "is declared in", "receiver": "is made on", "core": "creates a", "assigned": "is assigned", "holds": "holds",
}

// condition puts a guard in words.
func condition(g lesson.Guard) string {
	not := map[bool]int{true: 1}[g.Not]
	subject := subjects[g.Subject]
	if rest, isHole := strings.CutPrefix(g.Subject, "$"); isHole {
		steps := strings.TrimLeft(rest, "0123456789")
		hole, _ := strconv.Atoi(strings.TrimSuffix(rest, steps)) // it is digits
		subject = code(pattern.HoleLetter(hole) + steps)
	}
	subject = cmp.Or(subject, "its "+strings.TrimPrefix(g.Subject, "."))
	isKind := slices.Contains([]string{"kind", "value", "variable", "within", "role", "access", "assigned", "holds"}, g.Question)
	var values []string
	for _, v := range g.Values[:min(len(g.Values), maxValues)] {
		switch {
		case g.Question == "role" || g.Fact == facts.Fact{Subject: facts.Member, Question: "kind"}:
			values = append(values, kindNoun(v))
		case isKind:
			values = append(values, strings.ReplaceAll(v, "_", " "))
		default:
			values = append(values, code(v))
		}
	}
	if len(g.Values) > maxValues {
		values = append(values, "the like")
	}
	list := english.WordSeries(values, "or")
	switch {
	case g.Question == "test":
		return [2]string{"in tests", "outside tests"}[not]
	case slices.Equal(g.Values, []string{"yes"}):
		return "if " + subject + " " + cmp.Or(predicates[g.Question][not], [2]string{"is ", "is not "}[not]+g.Question)
	case g.Question == "role":
		return [2]string{"as ", "except as "}[not] + list
	case g.Subject == facts.Member && g.Question == "kind":
		return [2]string{"in ", "outside "}[not] + list
	}
	return [2]string{"if ", "unless "}[not] + subject + " " + cmp.Or(aspects[g.Question], "has the "+g.Question) + " " + list
}
