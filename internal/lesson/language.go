package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// What Java allows at a site. None of this asks for anything, and package verify judges the fixes.

// compilerAnnotations are those that do not change what code means.
var compilerAnnotations = []string{"@Override", "@Deprecated", "@SuppressWarnings", "@SafeVarargs", "@FunctionalInterface"}

var nullnessAnnotations = []string{"@NonNull", "@Nullable", "@Nonnull"}

// isFrameworkManaged reports whether a framework may set or intercept a declaration.
func isFrameworkManaged(n *syntax.Node) bool {
	return slices.ContainsFunc(n.Annotations(), func(label string) bool {
		return !slices.Contains(compilerAnnotations, label) && !slices.Contains(nullnessAnnotations, label)
	})
}

// isPrivateToFile reports whether neither another file nor a framework can reach a member.
func isPrivateToFile(n *syntax.Node) bool {
	return n.Has("private") && !isFrameworkManaged(n) && !isFrameworkManaged(n.Class())
}

func isInInterface(n *syntax.Node) bool { return n.Class().Is("interface_declaration") }

func canBeNarrowed(f *syntax.File, n *syntax.Node) bool {
	isUsedHere := n.IsType() || f.Count(n.Name()) > 1
	return isUsedHere && !n.Has("@Override") && !isFrameworkManaged(n)
}

func canBePrivate(n *syntax.Node) bool {
	return !n.Has("abstract") && n.Class() != nil && !isInInterface(n)
}

func canBeFinal(f *syntax.File, n *syntax.Node) bool {
	if n.IsMethod() || n.IsType() {
		mustStayOverridable := n.Has("abstract") || isInInterface(n) || isFrameworkManaged(n)
		return n.Is("method_declaration", "class_declaration") && !mustStayOverridable
	}
	isRecordComponent := n.Is("formal_parameter") && n.Parent.Parent.Is("record_declaration")
	hasNoBody := n.Is("formal_parameter", "spread_parameter") && n.Parent.Parent.Is("method_declaration") && n.Parent.Parent.Child("body") == nil
	if isRecordComponent || hasNoBody || n.Is("field_declaration") && isFrameworkManaged(n) {
		return false
	}
	for _, declarator := range append([]*syntax.Node{n}, n.Children...) {
		if declarator == n || declarator.Is("variable_declarator") {
			if v := f.Variable(declarator); v == nil || f.Usage(v).Assigned != syntax.Once || facts.IsSetAfterDelegating(f, v) {
				return false
			}
		}
	}
	return true
}

func canBeStatic(f *syntax.File, n *syntax.Node) bool {
	switch {
	case isFrameworkManaged(n):
		return false
	case n.Is("field_declaration"):
		value := n.Child("declarator").Child("value")
		isConstant := value != nil && n.Has("final")
		return isConstant && !f.UsesInstance(n) && !value.HasDescendant("this")
	case n.IsType() && !n.Parent.Is("class_body", "enum_body_declarations"):
		return false // a local class
	case n.IsMethod() && n.Has("public", "protected"):
		return false // it may implement, or be overridden
	case n.Class() == nil, isInInterface(n), n.Has("@Override", "abstract", "default", "synchronized"):
		return false
	case n.Is("constructor_declaration"), n.IsMethod() && n.Child("body") == nil:
		return false
	}
	return !f.UsesInstance(n)
}

// canUseVar reports whether the type of the declaration at or around a node could be inferred.
func canUseVar(f *syntax.File, n *syntax.Node) bool {
	declaration := n
	if n.Field == "type" {
		declaration = n.Parent
	}
	v := f.Variable(declaration)
	switch {
	case v == nil || v.Kind != syntax.Local || v.Name.Parent.Child("dimensions") != nil:
		return false
	case declaration.Is("enhanced_for_statement"):
		return true
	}
	return v.Value != nil && !v.Value.Is("null_literal", "lambda_expression", "method_reference", "array_initializer") && !declaresSeveral(declaration)
}

func declaresSeveral(declaration *syntax.Node) bool {
	return slices.ContainsFunc(declaration.Children, func(child *syntax.Node) bool { return child.Is(",") })
}

func isObjectMethod(f *syntax.File, n *syntax.Node) bool {
	signature := n.Name()
	for _, parameter := range n.Child("parameters").Items() {
		signature += " " + types.Name(f, parameter)
	}
	return slices.Contains([]string{"toString", "hashCode", "equals Object"}, signature)
}

// isSetByEveryConstructor reports whether a field is certain to have one value when an object is built.
func isSetByEveryConstructor(f *syntax.File, v *syntax.Variable) bool {
	if declaresSeveral(v.Declaration) || f.Count("Serializable")+f.Count("serialVersionUID") > 0 {
		return false
	}
	if v.Value != nil {
		return true
	}
	for _, member := range v.Declaration.Class().Members() {
		if member.Is("field_declaration") && member != v.Declaration && slices.Contains(syntax.Tokens(member), v.Name.Text) {
			return false // an initialiser would read it too early
		}
		if !member.Is("constructor_declaration") {
			continue
		}
		statements := member.Child("body").Items()
		delegates := len(statements) > 0 && statements[0].Child("constructor").Is("this")
		if assignsBeforeUse(f, statements, v) == delegates || delegates && f.Usage(v).Assigned != syntax.Once {
			return false
		}
	}
	return true
}

// assignsBeforeUse reports whether some statements assign a variable before they read it or return.
func assignsBeforeUse(f *syntax.File, statements []*syntax.Node, v *syntax.Variable) bool {
	isUse := func(n *syntax.Node) bool { return n.Is("identifier") && f.Variable(n) == v }
	for _, statement := range statements {
		if statement.HasDescendant("return_statement") || statement.Find(isUse) != nil {
			first := statement.Children[0]
			return first.Is("assignment_expression") && f.Variable(first.Child("left")) == v && first.Child("right").Find(isUse) == nil
		}
	}
	return false
}

// MinRelease returns the oldest Java release that has what a lesson asks for, or 0 for any.
func (l *Lesson) MinRelease() int {
	release := map[string]int{"var": 10, "yield": 14, "record": 16, "sealed": 17}[l.Add]
	for _, fix := range l.Fixes {
		key := fix.After.Key()
		for construct, since := range map[string]int{"[var ": 10, " var ": 10, "switch_rule[": 14, `"""`: 15, "record_declaration[": 16} {
			if strings.Contains(key, construct) {
				release = max(release, since)
			}
		}
	}
	return release
}
