package facts

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// condition says what is tested by the condition that a call is given first or last: "null", "equals" or "primitives".
func condition(f file, call node) string {
	r := types.For(f)
	for _, n := range []node{step(f, call, "1"), step(f, call, "last")} {
		if n.Is("unary_expression") {
			n = bare(n.Child("operand"))
		}
		left, right := bare(n.Child("left")), bare(n.Child("right"))
		switch isEquality := n.Child("operator").Is("==", "!="); {
		case isEquality && (left.Is("null_literal") || right.Is("null_literal")):
			return "null"
		case isEquality && r.Of(left).IsPrimitive() && r.Of(right).IsPrimitive():
			return "primitives"
		case n.Is("method_invocation") && n.Name() == "equals" && !step(f, n, "1").Is("null_literal") && n.Child("object").Name() != "Arrays":
			return "equals"
		}
	}
	return ""
}

// field names the field that an expression refers to, as in "System.out".
func field(f file, n node) string {
	if found := types.For(f).FieldOf(n); found != nil {
		return TypeName(f, found.Owner.Self()) + "." + found.Name
	}
	return ""
}

var loggerName = lazy.Regexp(`(?i)^_?(get)?log(ger)?$`)

// Lombok's annotations that give a class a logger.
var (
	placeholderLoggers = []string{"@Slf4j", "@XSlf4j", "@Log4j2"}
	otherLoggers       = []string{"@Log", "@Log4j", "@CommonsLog", "@JBossLog", "@Flogger"}
)

// logger says whether an expression is a logger that fills in "{}" ("placeholders") or one that does not ("other").
func logger(f file, n node) string {
	r := types.For(f)
	t := r.Of(n)
	isUnresolved := t.Is("Logger") && r.Class(t.Name) == nil || t.Is("java.util.logging.Logger") && f.Count("logging") == 0
	switch {
	case isUnresolved, t.Is("org.slf4j.Logger", "org.apache.logging.log4j.Logger"):
		return "placeholders"
	case isOneOf(t.Simple(), "Logger", "Log", "FluentLogger"):
		return "other"
	case t.IsKnown() || !loggerName().MatchString(n.Name()) || r.NamesClass(n):
		return ""
	case n.Enclosing(func(class node) bool { return class.Has(otherLoggers...) }) != nil:
		return "other"
	}
	return "placeholders"
}

// logs says whether a class, or one around it, has a logger.
func logs(f file, class node) string {
	type key struct{ class node }
	for ; class != nil; class = class.Class() {
		hasField := syntax.Remember(f, key{class}, func() bool {
			return slices.ContainsFunc(f.MembersOfKind(class, "field_declaration"), func(m node) bool { return logger(f, m) != "" })
		})
		if hasField || class.Has(placeholderLoggers...) || class.Has(otherLoggers...) {
			return "yes"
		}
	}
	return "no"
}

// placeholders says whether a message has "more" or "fewer" of them than its call has values for. An exception that comes last needs none.
func placeholders(f file, call node) string {
	r, arguments := types.For(f), call.Child("arguments").Items()
	if len(arguments) > 0 && r.Of(arguments[0]).Simple() == "Marker" {
		arguments = arguments[1:]
	}
	if len(arguments) == 0 || !r.Of(arguments[0]).Is(types.String) || r.IsConstant(arguments[0]) != types.Yes {
		return ""
	}
	message, values, last := stringText(f, arguments[0]), len(arguments)-1, r.Of(arguments[len(arguments)-1])
	count := strings.Count(message, "{}") - strings.Count(message, `\{}`) + strings.Count(message, `\\{}`)
	isException := r.IsA(last, "java.lang.Throwable")
	if isException == types.Unknown && last.IsKnown() && !strings.HasSuffix(last.Name, "Exception") && !strings.HasSuffix(last.Name, "Error") {
		isException = types.No
	}
	mayBeArray := last.Dims > 0 || !last.IsKnown() && count > 1 && arguments[values].Is("identifier")
	switch {
	case strings.Contains(message, "«"), values == 1 && mayBeArray:
		return ""
	case count > values, count == values && count > 0 && isException == types.Yes:
		return "more"
	case count < values-1, count == values-1 && isException == types.No:
		return "fewer"
	}
	return "enough"
}

// foreign says whether an expression names, by its class literal, another class than those around it.
func foreign(_ file, n node) string {
	if n.Is("method_invocation") && strings.HasSuffix(n.Name(), "Name") {
		n = n.Child("object")
	}
	if !n.Is("class_literal") {
		return ""
	}
	return yesOrNo(n.Enclosing(func(class node) bool { return class.IsType() && class.Name() == n.Children[0].Name() }) == nil)
}

// calls lists the calls that are a statement's own statements, even in a try, each as in "Object.wait(0)".
func calls(f file, statement node) string {
	var all []string
	statement.Walk(func(n node) bool {
		if n.Is("method_invocation") {
			if methods, _ := types.For(f).Callees(n); len(methods) > 0 {
				all = append(all, TypeName(f, methods[0].Owner.Self())+"."+n.Name()+"("+count(n)+")")
			}
		}
		return n.Is("block", "try_statement", "expression_statement")
	})
	return strings.Join(all, " ")
}

// makers says what a variable's value is made from, from the outside in, as in "BufferedReader<FileReader<String".
// It goes on through a local variable that nothing closes.
func makers(f file, v *syntax.Variable) string {
	r := types.For(f)
	var names []string
	for n := bare(v.Value); n != nil && len(names) < maxHops; {
		switch inner := f.Variable(n); {
		case n.Is("object_creation_expression"):
			names, n = append(names, TypeName(f, r.Of(n))), step(f, n, "1")
		case n.Is("method_invocation"):
			return strings.Join(append(names, TypeName(f, r.Receiver(n))+"."+n.Name()), "<")
		case len(names) > 0 && isOpenLocal(f, inner) && bare(inner.Value).Child("arguments") != nil:
			n = bare(inner.Value)
		default:
			return strings.Join(append(names, TypeName(f, r.Of(n))), "<")
		}
	}
	return strings.Join(names, "<")
}

func isOpenLocal(f file, v *syntax.Variable) bool {
	return v != nil && v.Declaration.Is("local_variable_declaration") && !f.Usage(v).Closed && len(uses(f, v)) == 1
}
