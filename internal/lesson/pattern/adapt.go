package pattern

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// A Fit is a spelling that matches some code, once it has that code's parentheses, qualifiers and constants.
type Fit struct {
	// Spelling has the run as it was adapted.
	Spelling
	Holes Holes
	// IsAdapted says that the run had to change, and UsesConstant that a name stands for one of its literals.
	IsAdapted, UsesConstant bool

	file *syntax.File
	// mayQualify reports whether a call that the run has bare may be one of a class.
	mayQualify func(class string) bool
	// qualifier is the class that the code puts before such a call.
	qualifier *Pattern
	// fullNames are the classes that the code writes with their packages.
	fullNames []*Pattern
}

// Fit matches the spelling at a node. MayQualify says of which classes a call may be that the run has without one.
func (s Spelling) Fit(f *syntax.File, n *syntax.Node, mayQualify func(class string) bool) (Fit, bool) {
	fit := Fit{Spelling: s, file: f, mayQualify: mayQualify}
	if len(s.Run) == 0 || s.Run[0].Kind != "" && s.Run[0].Kind != n.Kind {
		return fit, false
	}
	first := fit.adapt(s.Run[0], n)
	if first == nil {
		return fit, false
	}
	if first != s.Run[0] {
		fit.Run, fit.IsAdapted = append(Run{first}, s.Run[1:]...), true
	}
	covered, holes := fit.Match(n)
	fit.Holes = holes
	// That one side is null is never incidental, so a hole takes it only in the spelling that was learned.
	hidesNull := (s.IsMirrored || s.IsNegated) && slices.ContainsFunc(holes, func(hole []*syntax.Node) bool { return hole != nil && hole[0].Is("null_literal") })
	return fit, covered != nil && !hidesNull
}

// adapt returns the pattern itself, or one that is written as the node is, or nil if none could match.
func (fit *Fit) adapt(p *Pattern, n *syntax.Node) *Pattern {
	switch {
	case p.Kind == "":
		return p
	case p.Kind != n.Kind:
		return fit.adaptKind(p, n)
	case p.Children == nil && p.Text != "" && p.Text != n.Text:
		return nil
	case p.Children == nil, n.IsBlock():
		return p
	case len(p.Children) != len(n.Children):
		return fit.adaptQualifier(p, n)
	}
	for i, child := range p.Children {
		adapted := fit.adapt(child, n.Children[i])
		if adapted == nil {
			return nil
		} else if adapted != child {
			p = p.with(i, adapted)
		}
	}
	return p
}

func (fit *Fit) adaptKind(p *Pattern, n *syntax.Node) *Pattern {
	switch {
	case n.Is("parenthesized_expression") && len(n.Children) == 3:
		if inner := fit.adapt(p, n.Children[1]); inner != nil {
			return parenthesised(inner)
		}
	case p.IsName() && syntax.Capitalised(p.Text) && n.Is("field_access", "scoped_type_identifier") && n.Name() == p.Text:
		if tokens := syntax.Tokens(n); !slices.ContainsFunc(tokens[:len(tokens)-1], syntax.Capitalised) && !types.For(fit.file).Of(n.Child("object")).IsKnown() {
			fit.fullNames = append(fit.fullNames, copyOf(n, fit.file.Source))
			return fit.fullNames[len(fit.fullNames)-1]
		}
	case strings.HasSuffix(p.Kind, "_literal") && p.Text != "" && n.Is("identifier", "field_access"):
		// A constant that something is measured against is a limit, whatever its value happens to be.
		isLimit := n.Parent.Is("binary_expression") && strings.ContainsAny(n.Parent.Children[1].Text, "<>")
		if !isLimit && types.For(fit.file).Literal(n) == p.Text {
			fit.UsesConstant = true
			return copyOf(n, fit.file.Source)
		}
	}
	return nil
}

// adaptQualifier lets a call on a class and a statically imported call stand for each other.
func (fit *Fit) adaptQualifier(p *Pattern, n *syntax.Node) *Pattern {
	if !n.Is("method_invocation") || len(p.Children)+len(n.Children) != 6 || p.Children[len(p.Children)-2].Text != n.Name() {
		return nil
	}
	r, object := types.For(fit.file), n.Child("object")
	if object == nil {
		if class := p.Children[0].Text; class == "" || r.Receiver(n).Simple() != class {
			return nil
		}
		return fit.adapt(node(p.Kind, p.Children[2:]...), n)
	}
	if !r.NamesClass(object) || !fit.mayQualify(object.Name()) {
		return nil
	}
	fit.qualifier = copyOf(object, fit.file.Source)
	return fit.adapt(qualified(fit.qualifier, p), n)
}

// Qualify puts a class before a call that has no receiver.
func Qualify(class string, call *Pattern) *Pattern {
	return qualified(&Pattern{Kind: "identifier", Text: class}, call)
}

func qualified(class, call *Pattern) *Pattern {
	return node(call.Kind, class.after(call.gap()), token(".", ""), call.Children[0].after(""), call.Children[1])
}

// Template returns what the code should become, given what the run as it was learned becomes. It is nil if that is not plain.
func (fit Fit) Template(after Run) Run {
	if fit.UsesConstant { // the constant says something that the template would not
		return nil
	}
	after = after.Replace(func(leaf *Pattern) *Pattern {
		if fit.Inverted > 0 && leaf.Hole == fit.Inverted {
			return fit.negated(leaf)
		}
		if i := slices.IndexFunc(fit.fullNames, func(name *Pattern) bool {
			return leaf.IsName() && name.Children[len(name.Children)-1].Text == leaf.Text
		}); i >= 0 {
			return fit.fullNames[i]
		}
		return nil
	})
	if fit.qualifier != nil {
		if after = requalified(fit.qualifier, after); after == nil {
			return nil
		}
	}
	if !fit.IsNegated {
		return after
	} else if len(after) != 1 {
		return nil
	}
	return Run{fit.negated(after[0])}
}

// requalified puts a class before the bare call that a template is. It returns nil for any other template.
func requalified(class *Pattern, r Run) Run {
	switch {
	case len(r) != 1 || len(r[0].Children) != 2:
	case r[0].Kind == "method_invocation":
		return Run{qualified(class, r[0])}
	case r[0].Kind == "expression_statement":
		if call := requalified(class, r[0].Children[:1]); call != nil {
			return Run{r[0].with(0, call[0])}
		}
	}
	return nil
}

// negated returns the opposite of a condition.
func (fit Fit) negated(p *Pattern) *Pattern {
	kind := p.Kind
	if p.Hole > 0 && p.Hole <= len(fit.Holes) && fit.Holes[p.Hole-1] != nil {
		kind = fit.Holes[p.Hole-1][0].Kind
	}
	switch {
	case kind == "unary_expression" && len(p.Children) == 2:
		return p.Children[1].after(p.gap())
	case p.IsComparison() && opposite[p.Children[1].Text] != "":
		return p.with(1, token(opposite[p.Children[1].Text], " "))
	case slices.Contains([]string{"identifier", "field_access", "method_invocation", "array_access", "parenthesized_expression"}, kind):
		return not(p)
	}
	return not(parenthesised(p))
}

// Words returns what every node has that the pattern fits, in any spelling.
func (p *Pattern) Words() syntax.Words {
	if p.Children == nil && p.Text != "" && strings.HasSuffix(p.Kind, "_literal") { // only below the top can a constant stand for it
		return syntax.WordsOf(p.Text)
	}
	return p.names()
}

func (p *Pattern) names() (words syntax.Words) {
	if p.IsName() {
		return syntax.WordsOf(p.Text)
	}
	for i, child := range p.Children {
		if mayBeImported := i == 0 && p.Kind == "method_invocation" && len(p.Children) == 4 && child.Text != ""; !mayBeImported {
			words |= child.names()
		}
	}
	return words
}
