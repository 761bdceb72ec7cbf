package decl

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// The members that the compiler and Lombok write.

// Self returns the type that "this" has in a class.
func (c *Class) Self() Type { return Named(c.Name, c.TypeParams...) }

// generate adds a method, unless one of that name and number of parameters is written out.
func (c *Class) generate(modifiers Modifiers, result Type, name string, params ...Type) {
	if !slices.ContainsFunc(c.Methods, func(m Method) bool { return m.Name == name && len(m.Params) == len(params) && !m.Has(Generated) }) {
		c.Methods = append(c.Methods, Method{Header: Header{Name: name, Modifiers: modifiers | Generated}, Params: params, Result: result})
	}
}

func addImpliedMembers(c *Class, n *syntax.Node) {
	switch c.Kind {
	case Enum:
		c.Supers = slices.Insert(c.Supers, 0, Named("java.lang.Enum", c.Self()))
		c.generate(Public|Static, Type{Name: c.Name, Dims: 1}, "values")
		c.generate(Public|Static, c.Self(), "valueOf", Named("java.lang.String"))
	case Record:
		c.Supers = slices.Insert(c.Supers, 0, Named("java.lang.Record"))
		canonical := MethodOf(n)
		for _, component := range n.Child("parameters").Items() {
			c.Fields = append(c.Fields, Field{Header: Header{Name: component.Name(), Modifiers: Private | Final | Generated}, Type: ParameterType(component)})
			c.generate(Public, ParameterType(component), component.Name())
		}
		c.generate(Public|canonical.Modifiers&Varargs, Type{}, Constructor, canonical.Params...)
		c.generateEquality()
	case Annotation:
		c.Supers = []Type{Named("java.lang.annotation.Annotation")}
	case PlainClass:
		if !slices.ContainsFunc(c.Methods, func(m Method) bool { return m.Name == Constructor }) {
			c.generate(Public, Type{}, Constructor)
		}
	case Interface:
	}
}

func (c *Class) generateEquality() {
	c.generate(Public, Named("boolean"), "equals", Named("java.lang.Object"))
	c.generate(Public, Named("int"), "hashCode")
}

var lombokLoggers = map[string]string{
	"Slf4j": "org.slf4j.Logger", "XSlf4j": "org.slf4j.ext.XLogger", "Log": "java.util.logging.Logger", "Log4j": "org.apache.log4j.Logger",
	"Log4j2": "org.apache.logging.log4j.Logger", "CommonsLog": "org.apache.commons.logging.Log", "JBossLog": "org.jboss.logging.Logger",
	"Flogger": "com.google.common.flogger.FluentLogger",
}

// lombokUnmodelled are the annotations whose members are not worked out here.
var lombokUnmodelled = []string{"SuperBuilder", "Delegate", "Accessors", "UtilityClass", "FieldNameConstants", "Singular", "CustomLog", "StandardException", "FieldDefaults"}

func (h Header) isAnnotated(names ...string) bool {
	return slices.ContainsFunc(h.Annotations, func(name string) bool { return slices.Contains(names, name) })
}

// addLombokMembers returns the builder class, if there is one. It reads no annotation's
// arguments, so every accessor is taken to be public.
func addLombokMembers(c *Class) (nested []*Class) {
	if !slices.ContainsFunc(c.Unit.Imports, func(path string) bool { return strings.HasPrefix(path, "lombok.") }) {
		return nil
	}
	c.IsPartial = c.IsPartial || c.isAnnotated(lombokUnmodelled...) || slices.ContainsFunc(c.Methods, func(m Method) bool { return m.isAnnotated("Builder") })
	var instance []Field
	for _, field := range c.Fields {
		c.IsPartial = c.IsPartial || field.isAnnotated(lombokUnmodelled...)
		addAccessors(c, field)
		if !field.Has(Static) {
			instance = append(instance, field)
		}
	}
	addConstructors(c, instance)
	if c.isAnnotated("Data", "Value", "EqualsAndHashCode") {
		c.generateEquality()
	}
	if c.isAnnotated("Data", "Value", "ToString") {
		c.generate(Public, Named("java.lang.String"), "toString")
	}
	for _, annotation := range c.Annotations {
		if logger, ok := lombokLoggers[annotation]; ok {
			c.Fields = append(c.Fields, Field{Header: Header{Name: "log", Modifiers: Private | Static | Final | Generated}, Type: Named(logger)})
		}
	}
	if c.isAnnotated("Builder") {
		nested = append(nested, addBuilder(c, instance))
	}
	return nested
}

func addAccessors(c *Class, field Field) {
	asks := func(own string, ofClass ...string) bool {
		return field.isAnnotated(own) || !field.Has(Static) && c.isAnnotated(append(ofClass, own)...)
	}
	getter, property := "get", text.Capitalise(field.Name)
	if field.Type.Is("boolean") {
		getter = "is"
		if rest, ok := strings.CutPrefix(field.Name, "is"); ok && syntax.Capitalised(rest) {
			property = rest
		}
	}
	modifiers := Public | field.Modifiers&Static
	if asks("Getter", "Data", "Value") {
		c.generate(modifiers, field.Type, getter+property)
	}
	if asks("Setter", "Data") && !field.Has(Final) {
		c.generate(modifiers, Named("void"), "set"+property, field.Type)
	}
	if asks("With") {
		c.generate(Public, c.Self(), "with"+property, field.Type)
	}
}

// addConstructors cannot tell which final fields have a value already, so a class with any is partial.
func addConstructors(c *Class, fields []Field) {
	var all, required []Type
	for _, field := range fields {
		if all = append(all, field.Type); field.Has(Final) || field.isAnnotated("NonNull") {
			required = append(required, field.Type)
		}
	}
	if c.isAnnotated("NoArgsConstructor") {
		c.generate(Public, Type{}, Constructor)
	}
	for _, form := range []struct {
		params      []Type
		annotations []string
	}{{all, []string{"AllArgsConstructor", "Value", "Builder"}}, {required, []string{"RequiredArgsConstructor", "Data"}}} {
		if c.isAnnotated(form.annotations...) {
			c.generate(Public, Type{}, Constructor, form.params...)
			c.IsPartial = c.IsPartial || len(required) > 0
		}
	}
}

func addBuilder(c *Class, fields []Field) *Class {
	builder := &Class{
		Header:  Header{Name: c.Name + "." + SimpleName(c.Name) + "Builder", Modifiers: Public | Static | Generated},
		Package: c.Package, Unit: c.Unit, IsPartial: c.IsPartial,
	}
	for _, field := range fields {
		builder.generate(Public, builder.Self(), field.Name, field.Type)
	}
	builder.generate(Public, Named(c.Name), "build")
	c.generate(Public|Static, builder.Self(), "builder")
	return builder
}
