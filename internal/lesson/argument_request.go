package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// argumentStrategy handles requests about an annotation's arguments. A site is the declaration that has it.
// A label is a key, as in "timeout of @Test", or a key with one of its values, as in "timeout = 5 of @Test".
type argumentStrategy struct{}

const (
	ofAnnotation = " of @"
	// defaultKey is that of an argument that is written with none.
	defaultKey = "value"
)

// An argument is one value of an annotation. Each element of an array is one.
type argument struct {
	key string
	// item is what stands in the list: the value, or its pair.
	value, item *syntax.Node
}

func (a argument) code() string { return a.key + " = " + strings.Join(syntax.Tokens(a.value), "") }

func argumentsOf(annotation *syntax.Node) (all []argument) {
	for _, item := range annotation.Child("arguments").Items() {
		key, value := defaultKey, item
		if item.Is("element_value_pair") && item.Child("value") != nil {
			key, value = item.Child("key").Name(), item.Child("value")
		}
		if elements := value.Items(); value.Is("element_value_array_initializer") && len(elements) > 1 {
			for _, element := range elements {
				all = append(all, argument{key, element, element})
			}
			continue
		} else if value.Is("element_value_array_initializer") && len(elements) == 1 {
			value = elements[0]
		}
		all = append(all, argument{key, value, item})
	}
	return all
}

// indexOfArgument finds an argument by its key, or by its code.
func indexOfArgument(all []argument, name string) int {
	return slices.IndexFunc(all, func(a argument) bool { return a.key == name || a.code() == name })
}

// cutArgumentLabel returns the argument that a label names, and the annotation's own label.
func cutArgumentLabel(label string) (name, annotation string) {
	if i := strings.LastIndex(label, ofAnnotation); i >= 0 {
		return label[:i], label[i+len(ofAnnotation)-1:]
	}
	return "", ""
}

// annotationIn returns the annotation of a declaration that a request is about, and the argument that it names.
func annotationIn(r Request, declaration *syntax.Node) (annotation *syntax.Node, name string) {
	name, label := cutArgumentLabel(r.Remove + r.Add)
	modifiers := declaration.Modifiers()
	if i := slices.IndexFunc(modifiers, func(m *syntax.Node) bool { return m.Label() == label }); i >= 0 {
		return modifiers[i], name
	}
	return nil, name
}

// ReadArguments returns the requests that an annotation's new arguments, in source, would meet.
func ReadArguments(before, after *syntax.Node, source string) (readings []Reading) {
	target, of := Target{Shape: pattern.Run{{}}, Given: annotationPremise(before.Label())}, ofAnnotation+before.Name()
	add := func(r Reading) {
		r.Target, r.Kind = target, Argument
		readings = append(readings, r)
	}
	old, updated := argumentsOf(before), argumentsOf(after)
	for _, a := range old {
		switch i := indexOfArgument(updated, a.key); {
		case indexOfArgument(updated, a.code()) >= 0:
		case i < 0:
			add(Reading{Request: Request{Remove: a.key + of}, Instance: a.code()})
			add(Reading{Request: Request{Remove: a.code() + of}})
		case indexOfArgument(old, updated[i].code()) >= 0: // an array lost an element
			add(Reading{Request: Request{Remove: a.code() + of}})
		default:
			template := pattern.Template(updated[i].value, nil, source)
			add(Reading{Request: Request{Remove: a.code() + of, Becomes: updated[i].code() + of}, Fixes: templateFix(template)})
		}
	}
	for _, a := range updated {
		if indexOfArgument(old, a.key) < 0 {
			add(Reading{Request: Request{Add: a.key + of}, Fixes: templateFix(pattern.Template(a.value, nil, source))})
		}
	}
	return readings
}

func (argumentStrategy) isMet(r Request, site facts.Site) bool {
	annotation, name := annotationIn(r, site.Node)
	return traitsAreMet(r, func(string) bool { return indexOfArgument(argumentsOf(annotation), name) >= 0 })
}

func (argumentStrategy) isPossible(Request, facts.Site) bool { return true }

func (argumentStrategy) anchor(r Request, _ *syntax.File, n *syntax.Node) text.Span {
	annotation, name := annotationIn(r, n)
	all := argumentsOf(annotation)
	if i := indexOfArgument(all, name); i >= 0 {
		return all[i].item.Span
	}
	return annotation.Span
}

func (argumentStrategy) verifiability(*Lesson) Verifiability { return AlwaysVerified }

func (argumentStrategy) fix(m Match) (proposal, bool) {
	f := m.Site.File
	annotation, name := annotationIn(m.Request, m.Site.Node)
	all := argumentsOf(annotation)
	p := proposal{fits: true, verdict: verify.Verdict{Caution: "This changes what the annotation does.", Footprint: verify.Footprint{Span: annotation.Span}}}
	if m.Remove != "" && m.Becomes == "" {
		a := all[indexOfArgument(all, name)]
		p.edit = text.Edit{Span: withSeparator(a.item)}
		// One element is not all that a key has, and an annotation may need its only value.
		return p, (name != a.key || a.item.Parent == annotation.Child("arguments")) && (a.key != defaultKey || len(all) > 1)
	}
	if len(m.Fixes) == 0 {
		return proposal{}, false
	}
	value := m.Fixes[0].After.Fill(nil, f.Source, pattern.Layout{})
	if m.Remove != "" {
		p.edit = text.Edit{Span: all[indexOfArgument(all, name)].value.Span, Text: value}
	} else {
		p.edit = withArgument(f.Source, annotation, name, value)
	}
	needed, ok := importsFor(f, freeNames(m.Fixes[0].After), m.Fixes[0].Imports)
	p.imports = importEdits(f, needed, p.edit)
	return p, ok
}

// withSeparator widens an item of a list to its comma, or to the parentheses if it is alone.
func withSeparator(item *syntax.Node) text.Span {
	items := item.Parent.Items()
	switch i := slices.Index(items, item); {
	case len(items) == 1:
		return item.Parent.Span
	case i == 0:
		return text.Span{Start: item.Start, End: items[1].Start}
	default:
		return text.Span{Start: items[i-1].End, End: item.End}
	}
}

func withArgument(source string, annotation *syntax.Node, key, value string) text.Edit {
	items := annotation.Child("arguments").Items()
	if key != defaultKey || len(items) > 0 {
		value = key + " = " + value
	}
	switch {
	case len(items) == 0:
		return text.Edit{Span: text.Span{Start: annotation.Child("name").End, End: annotation.End}, Text: "(" + value + ")"}
	case !items[0].Is("element_value_pair"):
		return text.Edit{Span: items[0].Span, Text: defaultKey + " = " + items[0].Of(source) + ", " + value}
	}
	return insertion(items[len(items)-1].End, ", "+value)
}

func (argumentStrategy) instruction(l *Lesson, _ facts.Site) string {
	name, annotation := cutArgumentLabel(l.Remove + l.Add)
	updated, _ := cutArgumentLabel(l.Becomes)
	short := func(code string) string { return inlineCode(strings.TrimPrefix(code, defaultKey+" = ")) }
	switch {
	case l.Becomes != "":
		return "Write " + short(updated) + " instead of " + short(name) + " in " + inlineCode(annotation) + "."
	case l.Remove != "":
		return "Remove the argument " + short(name) + " from " + inlineCode(annotation) + "."
	case len(l.Fixes) > 0:
		name += " = " + l.Fixes[0].After.String()
	}
	return "Add the argument " + short(name) + " to " + inlineCode(annotation) + "."
}
