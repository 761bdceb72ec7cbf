package facts

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// typeQuestions are those whose answer is a type.
var typeQuestions = map[string]func(file, node) decl.Type{
	"type": func(f file, n node) decl.Type { return types.For(f).Of(n) },
	// The owner of a call is the type or the class that it is made on.
	"owner": func(f file, n node) decl.Type {
		if !n.Is("method_invocation") {
			return decl.Type{}
		}
		return types.For(f).Receiver(n)
	},
	// The declarer of what a call is made on is the most general of its types that has the method.
	"declarer": func(f file, n node) decl.Type {
		if n.Field != "object" || !n.Parent.Is("method_invocation") {
			return decl.Type{}
		}
		return types.For(f).Declarer(types.For(f).Of(n), n.Parent.Name())
	},
	// The target is the type that an expression is converted to where it stands.
	"target": func(f file, n node) decl.Type { return types.For(f).Target(n) },
}

// NamesakePrefix comes before the name of a type that is not the JDK's class of that name.
const NamesakePrefix = "other "

// TypeName is how answers name a type: by its simple name, unless that would be taken for a class of the JDK.
func TypeName(f file, t decl.Type) string {
	if types.For(f).IsNamesake(t) {
		return NamesakePrefix + t.Simple()
	}
	return t.Simple()
}

// DependsOnProject reports whether a fact has no answer where a type or a use is unknown, and so may have one where more of the project is known.
func (f Fact) DependsOnProject() bool {
	return typeQuestions[f.Question] != nil || isOneOf(f.Question, "typeword", "primitive", "resource", "used")
}

// BroaderAnswers returns the supertypes of a fact's answer, the nearest first and without Object.
// Those of a callee are its name with its class and without, however the call is qualified. The caller must not change them.
func (s Site) BroaderAnswers(fact Fact) []string {
	ask := typeQuestions[fact.Question]
	if ask == nil && fact.Question != "callee" {
		return nil
	}
	n := s.Subject(fact.Subject)
	if r := types.For(s.File); n == nil {
		return nil
	} else if ask == nil {
		if object := n.Child("object"); !n.Is("method_invocation") || object != nil && !r.NamesClass(object) {
			return nil
		}
		return []string{r.Receiver(n).Simple() + "." + n.Name(), n.Name()}
	}
	t := ask(s.File, n)
	if t.Dims > 0 || !t.IsKnown() {
		return nil
	} else if t.IsVariable || t.Variance != decl.Exact {
		return supertypeNames(s.File, t)
	}
	type key string
	return syntax.Remember(s.File, key(t.Name), func() []string { return slices.Clip(supertypeNames(s.File, t)) })
}

func supertypeNames(f file, t decl.Type) (names []string) {
	all, _ := types.For(f).Supertypes(t)
	for _, super := range all {
		if !super.Is(types.Object, t.Name) {
			names = append(names, TypeName(f, super))
		}
	}
	return names
}

// AnswersAny reports whether a fact has one of some answers, or a subtype of one.
func (s Site) AnswersAny(fact Fact, answers []string) bool {
	return slices.Contains(answers, s.Answer(fact)) ||
		slices.ContainsFunc(s.BroaderAnswers(fact), func(name string) bool { return slices.Contains(answers, name) })
}

// usesNamesake reports whether a site calls or creates a class that only has the name of one of the JDK's.
func (s Site) usesNamesake() (found bool) {
	r := types.For(s.File)
	s.Node.Walk(func(n node) bool {
		if n.Is("argument_list", "block") || slices.ContainsFunc(s.Holes, func(hole []node) bool { return slices.Contains(hole, n) }) {
			return false
		}
		found = found || n.Is("object_creation_expression") && r.IsNamesake(r.Of(n)) ||
			n.Field == "object" && r.NamesClass(n) && r.IsNamesake(r.Qualifier(n))
		return !found
	})
	return found
}

// raw says whether the name of a generic class stands without type arguments.
func raw(f file, n node) string {
	r := types.For(f)
	c := r.Class(r.Of(n).Name)
	if c == nil {
		return ""
	}
	return yesOrNo(n.Is("type_identifier", "scoped_type_identifier") && !n.Parent.Is("generic_type") && len(c.TypeParams) > 0)
}

// lookups are the JDK's methods that take any object, with the type and the type argument that it is compared with.
var lookups = []struct {
	class    string
	argument int
	methods  []string
}{
	{"java.util.Map", 0, []string{"get", "getOrDefault", "containsKey", "remove"}},
	{"java.util.Map", 1, []string{"containsValue"}},
	{"java.util.Collection", 0, []string{"contains", "remove", "indexOf", "lastIndexOf"}},
}

// fits says whether what a call looks up in a map or a collection has a type that could be in it.
func fits(f file, call node) string {
	r, arguments := types.For(f), call.Child("arguments").Items()
	for _, lookup := range lookups {
		if !isOneOf(call.Name(), lookup.methods...) || len(arguments) == 0 {
			continue
		}
		holds, sought := types.Argument(r.As(r.Receiver(call), lookup.class), lookup.argument), r.Of(arguments[0])
		if !holds.IsKnown() || !sought.IsKnown() || sought.Is("null") {
			continue
		}
		if m := r.Callee(call); m != nil && len(m.Params) > 0 && m.Params[0].Is(types.Object) {
			return r.Related(holds, sought).String()
		}
	}
	return ""
}

// wraps says whether an exception that is created could be given a cause.
func wraps(f file, creation node) string {
	r := types.For(f)
	constructors, isComplete := r.Candidates(creation)
	if !isComplete {
		return ""
	}
	return yesOrNo(slices.ContainsFunc(constructors, func(m types.Method) bool {
		isAvailable := r.Release() == 0 || m.Since <= r.Release()
		return isAvailable && slices.ContainsFunc(m.Params, func(p decl.Type) bool { return r.IsA(p, "java.lang.Throwable") != types.No })
	}))
}
