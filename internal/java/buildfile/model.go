package buildfile

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A model is a pom with what it inherits.
type model struct {
	// lineage is the pom, its parent, and so on.
	lineage []*pom
	// sections are the projects and their active profiles. An earlier one overrides a later one.
	sections []section
}

// model returns a pom's model, with the profiles that are active unless the user says otherwise.
func (m *maven) model(p *pom) *model {
	return m.models.get(p, func() *model {
		var lineage []*pom
		for at := p; at != nil && len(lineage) < maxDepth && !slices.Contains(lineage, at); at = m.parent(at) {
			lineage = append(lineage, at)
		}
		return newModel(lineage, isActiveByDefault)
	})
}

func newModel(lineage []*pom, isActive func(profile *element) bool) *model {
	m := &model{lineage: lineage}
	for i, p := range lineage {
		for _, profile := range slices.Backward(p.profiles) {
			if len(m.sections) < 2*maxDepth && isActive(profile.element) {
				m.sections = append(m.sections, section{profile.element, profile.properties, i > 0})
			}
		}
		m.sections = append(m.sections, section{p.element, p.project.properties, i > 0})
	}
	return m
}

// declared returns a property as it is written.
func (m *model) declared(key string) (value string, found bool) {
	for _, s := range m.sections {
		if value, found := s.properties[key]; found {
			return value, true
		}
	}
	return "", false
}

// isActiveByDefault reports whether a profile is on with no option given, whatever the machine and its JDK.
func isActiveByDefault(profile *element) bool {
	if profile.value("activation", "activeByDefault") == "true" {
		return true
	}
	property := profile.child("activation", "property")
	isNegated := strings.HasPrefix(property.value("name"), "!") || strings.HasPrefix(property.value("value"), "!")
	return isNegated && len(conditions(profile)) == 1
}

// conditions returns what a profile's activation asks for.
func conditions(profile *element) []*element {
	return slices.DeleteFunc(slices.Clone(profile.list("activation")), func(e *element) bool { return e.name == "activeByDefault" })
}

// dependsOnlyOnJDK reports whether a profile is turned on by some JDK from a release on, and by nothing else.
func dependsOnlyOnJDK(profile *element, from int) bool {
	return len(conditions(profile)) == 1 && profile.value("activation", "jdk") != "" && allowsJDK(profile, from)
}

// allowsJDK reports whether a profile can be active on a JDK that is able to compile for a release.
func allowsJDK(profile *element, release int) bool {
	wanted := profile.value("activation", "jdk")
	if wanted == "" || strings.HasPrefix(wanted, "!") {
		return true
	}
	if !isDynamic(wanted) {
		return parseRelease(wanted) >= max(release, 8)
	}
	for jdk := max(release, 8); jdk < 100; jdk++ {
		version := strconv.Itoa(jdk)
		if jdk == 8 {
			version = "1.8"
		}
		if admits(wanted, version) || admits(wanted, version+".0.1") {
			return true
		}
	}
	return false
}

// expand fills in the properties in a text. Those that are unknown, circular or too long stay as they are.
func (m *model) expand(text string) string {
	for from, steps := 0, 0; steps < maxDepth; steps++ {
		start := strings.Index(text[from:], "${")
		if start < 0 {
			break
		}
		start += from
		key, rest, isClosed := strings.Cut(text[start+2:], "}")
		if !isClosed {
			break
		}
		if value, found := m.property(key); found && len(text)+len(value) <= maxValueSize {
			text, from = text[:start]+value+rest, start
		} else {
			from = len(text) - len(rest)
		}
	}
	return text
}

func (m *model) property(key string) (value string, found bool) {
	p := m.lineage[0]
	field := strings.TrimPrefix(strings.TrimPrefix(key, "project."), "pom.")
	isOwnCoordinate := field != key && (field == "version" || field == "groupId") // which no property overrides
	if value, found := m.declared(key); found && !isOwnCoordinate {
		return value, true
	}
	switch field {
	case "groupId", "version":
		for _, p := range m.lineage {
			value = cmp.Or(value, p.own(field))
		}
	case "artifactId", "parent.groupId", "parent.artifactId", "parent.version":
		value = p.value(strings.Split(field, ".")...)
	case "basedir":
		value = "."
	case "java.specification.version", "java.vm.specification.version": // whichever JDK runs the build
		return "", true
	}
	return value, value != ""
}

// sourceSet returns the name of the source set of a folder below the pom's, or "".
func (m *model) sourceSet(below string) string {
	holds := func(setting string) bool {
		for _, s := range m.sections {
			if dir := s.value("build", setting); dir != "" {
				return strings.HasPrefix(below, path.Clean(m.expand(dir))+"/")
			}
		}
		return false
	}
	switch {
	case holds("testSourceDirectory"):
		return testSet
	case holds("sourceDirectory"):
		return mainSet
	}
	return conventionalSet(below)
}
