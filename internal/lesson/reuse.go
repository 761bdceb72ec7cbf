package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// Reused describes a helper or a constant. The first holes of a helper's pattern are its parameters, and the rest its locals.
type Reused struct {
	// Declaration is a helper's source from its name on, without white space. It is empty for a constant.
	Declaration string `json:"declaration,omitempty"`
	// Params are the types of a helper's parameters, in full.
	Params []string `json:"params,omitempty"`
	// IsLocal says that only its own file is asked to use it.
	IsLocal bool `json:"is_local,omitempty"`
}

func (l *Lesson) isReuse() bool { return l.Substitute != nil && l.Substitute.Reused != nil }

func (m Match) reusedMember() (owner *decl.Class, name string) {
	class, name := m.Substitute.Needs[0].Parts()
	return types.For(m.Site.File).Class(class), name
}

// canReuse reports whether the helper or the constant is still what it was, and would do just what the site does.
func (m Match) canReuse(covered []*syntax.Node, holes pattern.Holes, references References) bool {
	owner, name := m.reusedMember()
	switch reused := m.Substitute.Reused; {
	case reused.IsLocal && owner.Path != m.Site.File.Path:
		return false
	case reused.Declaration == "":
		return m.canUseConstant(owner, name)
	}
	arguments := slices.Concat(holes[:len(m.Substitute.Reused.Params)]...)
	helper := m.helper(owner, name, arguments)
	if helper == nil || m.mayBePartOf(owner, name, references) || !isSeparable(m.Site.File, covered, arguments) {
		return false
	}
	return m.fitsHelper(helper, covered, arguments) && keepsEvaluation(m.Site.File, covered, arguments, references)
}

func (m Match) canUseConstant(owner *decl.Class, name string) bool {
	f, n, r := m.Site.File, m.Site.Node, types.For(m.Site.File)
	field := r.Field(decl.Named(owner.Name), name)
	isConstant := field != nil && field.Has(decl.Static) && field.Has(decl.Final)
	if !isConstant || field.Value != n.Text || !field.Type.Is(r.Of(n).Name) {
		return false
	}
	// Where the file has a constant of its own for the value, nothing says which of the two is meant.
	hasRival := slices.ContainsFunc(constantsByValue(f)[n.Text], func(declarator *syntax.Node) bool {
		return declarator.Name() != name || r.Declared(declarator.Class()) != owner
	})
	isSuppression := n.Enclosing(func(a *syntax.Node) bool { return a.Is("annotation") && strings.HasPrefix(a.Name(), "Suppress") }) != nil
	if hasRival || isSuppression || n.Class() == nil {
		return false
	}
	// Only a method is sure to come after the constants of its own file.
	return owner.Path != f.Path || n.Member().IsMethod()
}

// constantsByValue returns the declarators of a file's final fields, by their literals.
func constantsByValue(f *syntax.File) map[string][]*syntax.Node {
	type key struct{}
	return syntax.Remember(f, key{}, func() map[string][]*syntax.Node {
		all := map[string][]*syntax.Node{}
		for _, declarator := range f.OfKind(f.Root, "variable_declarator") {
			field, value := declarator.Parent, declarator.Child("value")
			if value != nil && (field.Is("constant_declaration") || field.Is("field_declaration") && field.Has("final")) {
				all[value.Text] = append(all[value.Text], declarator)
			}
		}
		return all
	})
}

// isUnchanged reports whether a helper's file still declares it as it did.
func (m Match) isUnchanged(owner *decl.Class) bool {
	type key struct{ path, declaration string }
	f, asked := m.Site.File, key{owner.Path, m.Substitute.Reused.Declaration}
	return syntax.Remember(f, asked, func() bool {
		source := f.Source
		if world := types.For(f).World(); owner.Path != f.Path && world != nil {
			source, _ = world.Source(owner.Path)
		}
		return strings.Contains(text.Squeezed(source), asked.declaration)
	})
}

// helper returns the method, unless it has changed or a call with some arguments might mean another.
func (m Match) helper(owner *decl.Class, name string, arguments []*syntax.Node) *types.Method {
	f, r, reused := m.Site.File, types.For(m.Site.File), m.Substitute.Reused
	methods, _ := r.Methods(decl.Named(owner.Name), name)
	methods = slices.DeleteFunc(methods, func(other types.Method) bool { return len(other.Params) != len(arguments) })
	i := slices.IndexFunc(methods, func(other types.Method) bool {
		return slices.EqualFunc(other.Params, reused.Params, func(t decl.Type, spelled string) bool { return t.String() == spelled })
	})
	if i < 0 || !methods[i].Has(decl.Static) || !canAccess(f, methods[i].Header, owner) || !m.isUnchanged(owner) {
		return nil
	}
	isExact := slices.EqualFunc(arguments, methods[i].Params, func(argument *syntax.Node, t decl.Type) bool { return r.Of(argument).Name == t.Name })
	if len(methods) > 1 && !isExact {
		return nil
	}
	return &methods[i]
}

// mayBePartOf reports whether the site is in the helper, in an overload of it, or in a method that it calls.
func (m Match) mayBePartOf(owner *decl.Class, name string, references References) bool {
	return m.Site.Node.Enclosing(func(method *syntax.Node) bool {
		isCalled := func(call *syntax.Node) bool { return call.Name() == method.Name() }
		return method.IsMethod() && (method.Name() == name && owner.Path == m.Site.File.Path || slices.ContainsFunc(references.Calls, isCalled))
	}) != nil
}

// isSeparable reports whether the variables that some code declares are used neither after it, nor in what would be passed.
func isSeparable(f *syntax.File, covered, arguments []*syntax.Node) bool {
	first, last := covered[0], covered[len(covered)-1]
	span := text.Span{Start: first.Start, End: last.End}
	isInnerVariable := func(n *syntax.Node) bool {
		v := f.Variable(n)
		return n.Is("identifier") && v != nil && span.Contains(v.Name.Span)
	}
	isUsedOutside := slices.ContainsFunc(covered, func(part *syntax.Node) bool {
		return part.Find(func(name *syntax.Node) bool {
			if !isInnerVariable(name) {
				return false
			}
			after := text.Span{Start: span.End, End: f.Variable(name).Scope.End}
			return slices.ContainsFunc(f.IdentifiersIn(after, name.Text), isInnerVariable)
		}) != nil
	})
	return !isUsedOutside && !slices.ContainsFunc(arguments, func(argument *syntax.Node) bool { return argument.Find(isInnerVariable) != nil })
}

// fitsHelper reports whether the types of the arguments, of the result and of what is thrown are sure to suit.
func (m Match) fitsHelper(helper *types.Method, covered, arguments []*syntax.Node) bool {
	r, n := types.For(m.Site.File), m.Site.Node
	bound := typeBindings{}
	for i, argument := range arguments {
		if !bound.accepts(r, helper.Params[i], r.Of(argument)) {
			return false
		}
	}
	if slices.ContainsFunc(helper.Throws, func(t decl.Type) bool { return r.IsChecked(t) != types.No && !r.IsHandled(t, n) }) {
		return false
	}
	if n.IsStatement() {
		if helper.Result.Is("void") {
			return n.Parent.IsBlock() || len(covered) == 1
		}
		method := n.Enclosing(func(a *syntax.Node) bool { return a.IsMember() || a.Is("lambda_expression") })
		return method.Is("method_declaration") && bound.isSame(helper.Result, r.Of(method))
	}
	if r.IsConstant(n) == types.Yes || n.Field == "left" && n.Parent.Is("assignment_expression") {
		return false
	}
	if n.Parent.Is("expression_statement") || bound.isSame(helper.Result, r.Of(n)) {
		return true
	}
	mayBeWider := !helper.Result.IsPrimitive() && !n.Parent.Is("argument_list") // where no boxing and no overload depends on it
	return mayBeWider && bound.isSame(helper.Result, r.Target(n))
}

// typeBindings has the type that each of a helper's type variables stands for at a site.
type typeBindings map[string]string

// accepts reports whether a parameter takes an argument as it is: with no boxing or widening, which could change what the body does.
func (b typeBindings) accepts(r *types.Resolver, param, argument decl.Type) bool {
	switch areClasses := !param.IsVariable && param.Dims == 0 && !param.IsPrimitive() && !argument.IsPrimitive(); {
	case !argument.IsKnown() || argument.Is("null") || argument.Dims != param.Dims:
		return false
	case !areClasses || param.Name == argument.Name:
		return b.isSame(param, argument)
	}
	return param.Is(types.Object) || b.isSame(param, r.As(argument, param.Name))
}

// isSame reports whether a type in the helper's signature is one of the site's, binding its variables as needed.
func (b typeBindings) isSame(declared, actual decl.Type) bool {
	switch {
	case declared.Variance == decl.Extends && declared.Is(types.Object):
		return true
	case !actual.IsKnown() || declared.Dims != actual.Dims || actual.Variance != decl.Exact && actual.Variance != declared.Variance:
		return false
	case declared.IsVariable:
		actual.Dims, actual.Variance = 0, decl.Exact
		if b[declared.Name] == "" {
			b[declared.Name] = actual.String()
		}
		return len(declared.Args) == 0 && !actual.IsPrimitive() && b[declared.Name] == actual.String()
	}
	return declared.Name == actual.Name && slices.EqualFunc(declared.Args, actual.Args, b.isSame)
}

// keepsEvaluation reports whether it makes no difference that a call evaluates each argument once, in order, before all else.
func keepsEvaluation(f *syntax.File, covered, arguments []*syntax.Node, references References) bool {
	end := 0
	for i, argument := range arguments {
		uses := references.Uses[i+1]
		switch {
		case argument.HasDescendant("assignment_expression", "update_expression"):
			return false
		case isPlainValue(f, argument):
			continue
		case len(uses) != 1 || uses[0].Start < end || !isEvaluatedFirst(covered[0], uses[0], references.Calls):
			return false
		}
		end = uses[0].End
	}
	return true
}

// isPlainValue reports whether an expression has no effect, cannot fail, and is the same whenever it is evaluated.
func isPlainValue(f *syntax.File, n *syntax.Node) bool {
	r := types.For(f)
	if field := r.FieldOf(n); field != nil {
		object := n.Child("object")
		return field.Has(decl.Final) && (object == nil || object.Is("this") || r.NamesClass(object))
	}
	isVariable := n.Is("identifier") && f.Variable(n) != nil
	return isVariable || n.Is("this", "class_literal") || r.IsConstant(n) == types.Yes
}

// isEvaluatedFirst reports whether a part of some code is evaluated exactly once, and before any of some calls is made.
func isEvaluatedFirst(code, part *syntax.Node, calls []*syntax.Node) bool {
	if !code.Contains(part.Span) || slices.ContainsFunc(calls, func(call *syntax.Node) bool { return call.End <= part.Start }) {
		return false
	}
	for n := part; n != code; n = n.Parent {
		parent := n.Parent
		isShortCircuit := parent.Is("binary_expression") && n.Field == "right" && parent.Children[1].Is("&&", "||")
		isBranch := parent.Is("ternary_expression", "if_statement", "switch_expression") && n.Field != "condition"
		isPlain := !parent.IsStatement() || parent.Is("expression_statement", "local_variable_declaration", "return_statement", "throw_statement", "if_statement")
		if isShortCircuit || isBranch || !isPlain || parent.Is("lambda_expression") {
			return false
		}
	}
	return true
}

// reusedName returns how the site would name the helper or the constant, and what it must import for that.
func (m Match) reusedName() (written string, needed []string) {
	f, n, r := m.Site.File, m.Site.Node, types.For(m.Site.File)
	owner, name := m.reusedMember()
	isImported := slices.ContainsFunc(f.Imports(), func(im syntax.Import) bool { return im.Static && im.Path == owner.Name+"."+name })
	v := f.Lookup(name, n.Start)
	isOwnMember := r.Declared(n.Class()) == owner && (v == nil || v.Kind == syntax.Field)
	if isOwnMember || isImported && !declares(f, name) {
		return name, nil
	}
	written = strings.TrimPrefix(owner.Name, owner.Package+".") + "." + name
	simple, _, _ := strings.Cut(written, ".")
	switch top, meant := decl.Qualify(owner.Package, simple), r.Lookup(simple, n); {
	case meant.Name == top:
		return written, nil
	case meant.IsKnown() || f.Count(simple) > 0:
		return owner.Name + "." + name, nil
	default:
		return written, []string{top}
	}
}

func (m Match) reuseSentence() string {
	written, _ := m.reusedName()
	if m.Substitute.Reused.Declaration == "" {
		return "Use the constant " + inlineCode(written) + ", which has this value."
	}
	return "Call " + inlineCode(written) + ", which does the same."
}

func (m Match) reuseFix() proposal {
	f, reused := m.Site.File, m.Substitute.Reused
	covered, holes := m.Fixes[0].Before.Match(m.Site.Node)
	last := covered[len(covered)-1]
	code, needed := m.reusedName()
	if reused.Declaration != "" {
		var arguments []string
		for _, hole := range holes[:len(reused.Params)] {
			arguments = append(arguments, hole[0].Of(f.Source))
		}
		code += "(" + strings.Join(arguments, ", ") + ")"
	}
	switch m.Fixes[0].After[0].Kind {
	case "return_statement":
		code = "return " + code + ";"
	case "expression_statement":
		code += ";"
	}
	edit := text.Edit{Span: text.Span{Start: covered[0].Start, End: last.End}, Text: code}
	imports := importEdits(f, needed, edit)
	return proposal{edit, imports, true, verify.Code(f, edit, imports, verify.Claims{Caution: m.Caution, FitsRelease: true})}
}
