package facts

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// calledByName are the members that the JVM or serialization looks up by themselves.
var calledByName = []string{"main", "serialVersionUID", "serialPersistentFields", "readObject", "writeObject", "readObjectNoData", "readResolve", "writeReplace"}

// used says whether anything refers to what a node declares or imports. A doubt is no answer.
func used(f file, n node) string {
	v := f.Variable(n)
	switch {
	case v != nil && (v.Kind != syntax.Field || f.Usage(v).Reads > 0):
		return yesOrNo(f.Usage(v).Reads > 0)
	case v != nil:
		return usedMember(f, v.Declaration, v.Name.Text)
	case n.Is("import_declaration") && !slices.Contains(syntax.Tokens(n), "*") && n.Name() != "" && !n.Children[1].Is("module"):
		return yesOrNo(f.Count(n.Name()) > 1 || f.Mentions(n.Name()) > 1)
	case n.Is("method_declaration") && f.Count(n.Name()) > 1:
		return "yes"
	case n.Is("method_declaration") && types.For(f).Overrides(n) == types.No:
		return usedMember(f, n, n.Name())
	}
	return ""
}

// usedMember judges a member that its file's code does not read or call.
func usedMember(f file, member node, name string) string {
	isForFramework := func(label string) bool { return label != "@Deprecated" && label != "@SuppressWarnings" }
	switch {
	case slices.Contains(calledByName, name):
		return "yes"
	case f.HasString(name), member.Has("native"), slices.ContainsFunc(member.Annotations(), isForFramework):
		return ""
	case !member.IsMethod() && slices.ContainsFunc(member.Class().Annotations(), isForFramework): // as Lombok's and JPA's are
		return ""
	case member.Has("private"):
		return "no"
	}
	// What others can see may be for a framework or for another project, unless this project was its user until now.
	world := types.For(f).World()
	if world == nil {
		return ""
	}
	// A user elsewhere gives no answer either: a file of the past has no known users, and a guard must mean the same there.
	if !f.HasDropped(name) || isExported(member) {
		return ""
	} else if users, isKnown := world.Users(name); len(users) > 0 || !isKnown {
		return ""
	}
	return "no"
}

// isExported reports whether code in any package could name a member.
func isExported(member node) bool {
	for n := member; n != nil; n = n.Class() {
		if !n.Has("public", "protected") && !n.Parent.Is("interface_body", "annotation_type_body") {
			return false
		}
	}
	return true
}
