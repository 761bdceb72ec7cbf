package buildfile

import (
	"html"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// An element is one of a Maven file. Its methods accept nil, for an element that is not there.
type element struct {
	name, text string
	children   []*element
	// overrides says that it replaces what would be inherited, even if it is empty.
	overrides bool
}

var overrideAttribute = lazy.Regexp(`\scombine\.self\s*=\s*["']override["']`)

// parseXML returns the root element, or nil if the tags do not match. It accepts any encoding that extends ASCII.
// One project has hundreds of poms behind it, and encoding/xml takes several times as long.
func parseXML(rest string) *element {
	document := &element{}
	open := []*element{document}
	for len(open) < maxDepth && (len(open) > 1 || document.children == nil) {
		current := open[len(open)-1]
		text, markup, found := strings.Cut(rest, "<")
		if !found {
			return nil
		}
		current.addText(html.UnescapeString(text)) // Maven knows HTML's entities
		var tag string
		switch {
		case strings.HasPrefix(markup, "!--"):
			_, rest, found = strings.Cut(markup[3:], "-->")
		case strings.HasPrefix(markup, "![CDATA["):
			text, rest, found = strings.Cut(markup[8:], "]]>")
			current.addText(text)
		case strings.HasPrefix(markup, "?"):
			_, rest, found = strings.Cut(markup, "?>")
		case strings.HasPrefix(markup, "!"):
			_, rest, found = strings.Cut(markup, ">")
		case strings.HasPrefix(markup, "/"):
			tag, rest, found = strings.Cut(markup[1:], ">")
			found = found && current != document && strings.TrimSpace(tag) == current.name
			current.text, open = strings.TrimSpace(current.text), open[:len(open)-1]
		default:
			tag, rest, found = cutTag(markup)
			child := &element{name: strings.TrimSuffix(tag, "/")}
			if end := strings.IndexAny(tag, " \t\r\n"); end >= 0 {
				child.name, child.overrides = tag[:end], strings.Contains(tag, "override") && overrideAttribute().MatchString(tag)
			}
			if current.text, current.children = "", append(current.children, child); !strings.HasSuffix(tag, "/") {
				open = append(open, child)
			}
		}
		if !found {
			return nil
		}
	}
	if len(open) > 1 {
		return nil
	}
	return document.children[0]
}

// cutTag cuts a text at the first ">" that is in no attribute's value.
func cutTag(markup string) (tag, rest string, found bool) {
	var quote byte
	for at := range len(markup) {
		switch c := markup[at]; {
		case c == quote:
			quote = 0
		case c == '<':
			return "", "", false
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '>':
			return markup[:at], markup[at+1:], true
		}
	}
	return "", "", false
}

func (e *element) addText(text string) {
	if e.children == nil && len(e.text) <= maxValueSize {
		e.text += text
	}
}

// child returns the first element along a path of names, or nil.
func (e *element) child(names ...string) *element {
	for _, name := range names {
		at := slices.IndexFunc(e.list(), func(child *element) bool { return child.name == name })
		if at < 0 {
			return nil
		}
		e = e.children[at]
	}
	return e
}

// list returns the children of the element along a path.
func (e *element) list(names ...string) []*element {
	if e = e.child(names...); e == nil {
		return nil
	}
	return e.children
}

// value returns the text of the element along a path.
func (e *element) value(names ...string) string {
	if e = e.child(names...); e == nil {
		return ""
	}
	return e.text
}
