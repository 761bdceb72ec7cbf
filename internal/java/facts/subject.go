package facts

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// Subject returns the node that a fact's subject names, or nil.
func (s Site) Subject(name string) *syntax.Node {
	first, steps, _ := strings.Cut(name, "/")
	n := s.start(first)
	for n != nil {
		if s.File.Look(n.Span); steps == "" {
			break
		}
		first, steps, _ = strings.Cut(steps, "/")
		n = step(s.File, n, first)
	}
	return n
}

func (s Site) start(name string) *syntax.Node {
	switch name {
	case Self:
		return s.Node
	case Parent:
		return s.Node.Parent
	case Call:
		n := s.Node
		for n.Parent.Is("binary_expression", "parenthesized_expression") {
			n = n.Parent
		}
		if !n.Parent.Is("argument_list") {
			return nil
		}
		return n.Parent.Parent
	case Statement:
		return s.Node.Enclosing((*syntax.Node).IsStatementOrMember)
	case Caught:
		if clause := within(s.Node, "catch_clause"); clause != nil {
			return clause.Children[2]
		}
		return nil
	case Function:
		return function(s.Node)
	case Member:
		return s.Node.Member()
	case Class:
		return s.Node.Class()
	}
	if field, ok := strings.CutPrefix(name, "."); ok {
		if s.IsMirrored && field == "left" {
			field = "right"
		} else if s.IsMirrored && field == "right" {
			field = "left"
		}
		if s.Node.IsStatement() {
			return s.Node.Child(field)
		}
		return bare(s.Node.Child(field))
	}
	if hole, _ := numberIn(strings.TrimPrefix(name, "$")); hole >= 1 && hole <= len(s.Holes) && len(s.Holes[hole-1]) == 1 {
		if n := s.Holes[hole-1][0]; n.Is("argument_list") && len(n.Children) == 3 {
			return bare(n.Children[1]) // a lone argument says more than its list
		}
		return bare(s.Holes[hole-1][0])
	}
	return nil
}

// step goes from a node to its parent, to the sibling before or after it, to the value that
// it holds, to an argument or statement by its number or "last", or to the child with a field.
func step(f file, n node, name string) node {
	switch name {
	case Parent:
		return outer(n)
	case "held":
		return held(f, n)
	case "previous":
		if n.Index == 0 {
			return nil
		}
		return n.Parent.Children[n.Index-1]
	case "next":
		if n.Parent == nil || n.Index+1 == len(n.Parent.Children) {
			return nil
		}
		return n.Parent.Children[n.Index+1]
	}
	position, isNumber := numberIn(name)
	if !isNumber && name != "last" {
		return bare(n.Child(name))
	}
	if arguments := n.Child("arguments"); arguments != nil {
		n = arguments
	}
	items := n.Items()
	if name == "last" {
		position = len(items)
	}
	if position < 1 || position > len(items) {
		return nil
	}
	return bare(items[position-1])
}

// numberIn is strconv.Atoi, without the cost of an error for a word.
func numberIn(name string) (_ int, isNumber bool) {
	if name == "" || name[0] > '9' {
		return 0, false
	}
	number, err := strconv.Atoi(name)
	return number, err == nil
}

// bare returns an expression without its parentheses.
func bare(n node) node {
	for n.Is("parenthesized_expression") && len(n.Children) == 3 {
		n = n.Children[1]
	}
	return n
}

// outer returns what stands around a node, beyond any parentheses.
func outer(n node) node {
	return n.Parent.Enclosing(func(a node) bool { return !a.Is("parenthesized_expression") })
}

// function returns the lambda or the member around a node.
func function(n node) node {
	return n.Enclosing(func(a node) bool { return a.Is("lambda_expression") || a.IsMember() })
}

// maxHops is through how many variables a value is followed.
const maxHops = 6

// held returns the expression that gave a variable its only value. Any other expression holds itself.
func held(f file, n node) node {
	for range maxHops {
		n = bare(n)
		v := f.Variable(n)
		if !n.Is("identifier", "field_access") || v == nil || v.Value == nil || f.Usage(v).Assigned != syntax.Once {
			break
		}
		n = v.Value
	}
	return bare(n)
}

// uses returns the expressions that refer to a variable, in order.
func uses(f file, v *syntax.Variable) (found []node) {
	for _, n := range f.IdentifiersIn(v.Scope, v.Name.Text) {
		if n != v.Name && f.Variable(n) == v {
			if n.Field == "field" {
				n = n.Parent
			}
			found = append(found, n)
		}
	}
	return found
}

// isSameCode reports whether two expressions are written alike, but for parentheses.
func isSameCode(a, b node) bool { return a != nil && b != nil && bare(a).Hash == bare(b).Hash }

func isOneOf(word string, words ...string) bool { return slices.Contains(words, word) }
