package verify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// maxUsers is how many other files are parsed to answer one question. With more, the answer is the cautious one.
const maxUsers = 40

// anySource reports whether another file that has a word may pass a test. Without a project there is no other file.
func (s side) anySource(word string, test func(path, source string) bool) bool {
	if s.World() == nil {
		return false
	}
	paths, isKnown := s.World().Users(word)
	return !isKnown || slices.ContainsFunc(paths, func(path string) bool {
		source, found := s.World().Source(path)
		return !found || test(path, source)
	})
}

// anySourceHas is anySource for whether they have some text.
func (s side) anySourceHas(word, part string) bool {
	type key struct{ word, part string }
	return syntax.Remember(s.file, key{word, part}, func() bool {
		return s.anySource(word, func(_, source string) bool { return strings.Contains(source, part) })
	})
}

// anyUser is anySource for a question about the code of the files that also name one of this file's classes.
// The answer is kept under the question's name.
func (s side) anyUser(word, question string, test func(side) bool) bool {
	type key struct{ word, question string }
	return syntax.Remember(s.file, key{word, question}, func() bool { return s.askUsers(word, test) })
}

func (s side) askUsers(word string, test func(side) bool) bool {
	classes, parsed := s.file.Types(), 0
	return s.anySource(word, func(path, source string) bool {
		if !slices.ContainsFunc(classes, func(class *syntax.Node) bool { return strings.Contains(source, class.Name()) }) {
			return false
		} else if parsed++; parsed > maxUsers {
			return true
		}
		other, isParsed := s.other(path, source)
		return !isParsed || test(other)
	})
}

// other parses another file of the project.
func (s side) other(path, source string) (_ side, isParsed bool) {
	f, err := syntax.Parse(path, source)
	if err != nil {
		return side{}, false
	}
	types.Attach(f, s.World())
	return sideOf(f), true
}

// serializationHooks are the private members that the JDK looks for by name.
const serializationHooks = "readObject readObjectNoData writeObject readResolve writeReplace serialVersionUID serialPersistentFields"

// harmlessAnnotations are those that have no code look at a declaration.
const harmlessAnnotations = "@Override @Deprecated @SuppressWarnings @SafeVarargs @FunctionalInterface @NonNull @Nullable @Nonnull"

func hasFrameworkAnnotation(n *syntax.Node) bool {
	return !every(n.Annotations(), func(label string) bool { return isOneOf(label, harmlessAnnotations) })
}

// isReflected reports whether a private member may be reached in another way than by its name in code:
// by serialization, a framework, native code, a string that names it, or a listing of its class's members.
func (s side) isReflected(member *syntax.Node) bool {
	name, class := member.Name(), member.Class()
	if isOneOf(name, serializationHooks) || hasFrameworkAnnotation(member) || hasFrameworkAnnotation(class) || s.file.Count("native") > 0 {
		return true
	}
	listing := "getDeclaredFields"
	if member.IsMethod() {
		listing = "getDeclaredMethods"
	}
	if s.file.HasString(name) || s.file.Count(listing) > 0 || s.looksUpAnyName() {
		return true
	}
	return s.anySourceHas(name, strconv.Quote(name)) || class.IsType() && s.anySourceHas(class.Name(), listing)
}

// looksUpAnyName reports whether the file looks a member up by a name that is put together at run time.
func (s side) looksUpAnyName() bool {
	type key struct{}
	return syntax.Remember(s.file, key{}, func() bool {
		return slices.ContainsFunc(slices.Concat(s.callsOf("getDeclaredField"), s.callsOf("getDeclaredMethod")), func(n *syntax.Node) bool {
			return n.Is("method_invocation") && !first(n.Child("arguments")).Is("string_literal")
		})
	})
}

// mayBeSerialized reports whether the members of a class may be part of a stored form.
// Without a serialVersionUID, that includes the modifiers of its fields.
func (s side) mayBeSerialized(class *syntax.Node) bool {
	c := s.Declared(class)
	return c == nil || !class.Is("enum_declaration") && s.IsA(c.Self(), "java.io.Serializable") != types.No
}
