package buildfile

import (
	"cmp"
	"slices"
)

// A dependency is a library as a build asks for it.
type dependency struct {
	coordinates
	// scope is Maven's. It is empty where none is given.
	scope      string
	exclusions []name
	isOptional bool
	// hasNoJar marks one that only brings others along.
	hasNoJar bool
}

// An identity is what a classpath has one version of.
type identity struct {
	name
	classifier string
	hasNoJar   bool
}

func (d dependency) identity() identity { return identity{d.name, d.classifier, d.hasNoJar} }

// isCompiled reports whether those who depend on its pom compile against it too.
func (d dependency) isCompiled() bool { return d.scope == "" || d.scope == "compile" }

func (m *model) dependency(e *element) dependency {
	get := func(field string) string { return m.expand(e.value(field)) }
	d := dependency{
		coordinates: coordinates{name{get("groupId"), get("artifactId")}, get("version"), get("classifier")},
		scope:       get("scope"),
		isOptional:  get("optional") == "true",
	}
	switch get("type") {
	case "", "jar", "bundle", "ejb", "maven-plugin", "classpath-jar", "modular-jar":
	case "test-jar":
		d.classifier = cmp.Or(d.classifier, "tests")
	default:
		d.hasNoJar = true
	}
	for _, excluded := range e.list("exclusions") {
		d.exclusions = append(d.exclusions, name{m.expand(excluded.value("groupId")), m.expand(excluded.value("artifactId"))})
	}
	return d
}

// pomOf returns the pom that a build means by some coordinates, or nil.
func (m *maven) pomOf(from *pom, of coordinates) *pom {
	if p := m.sibling(from, of); p != nil {
		return p
	}
	return m.cachedPom(of)
}

// dependenciesOf returns a pom's direct dependencies. Those of a library in the cache are only the ones that it passes on.
func (m *maven) dependenciesOf(p *pom) []dependency {
	return m.dependencies.get(p, func() (all []dependency) {
		model := m.model(p)
		if moved := p.child("distributionManagement", "relocation"); moved != nil {
			to := model.dependency(moved)
			to.name = name{cmp.Or(to.group, p.own("groupId")), cmp.Or(to.artifact, p.value("artifactId"))}
			to.version = cmp.Or(to.version, p.own("version"))
			return []dependency{to}
		}
		// The JDK is not known, and is taken to be a recent one.
		model = newModel(model.lineage, func(profile *element) bool { return isActiveByDefault(profile) || dependsOnlyOnJDK(profile, 17) })
		seen := map[identity]bool{}
		var defaults managed
		for _, s := range model.sections {
			for _, e := range s.list("dependencies") {
				d := model.dependency(e)
				isRepeated := seen[d.identity()]
				seen[d.identity()] = true
				if isRepeated || len(all) == maxFiles || p.path == "" && !d.isPassedOn() {
					continue
				}
				if defaults == nil {
					defaults = m.managedBy(p)
				}
				entry := defaults.of(d)
				d.version, d.scope = cmp.Or(d.version, entry.version), cmp.Or(d.scope, entry.scope)
				d.exclusions = slices.Concat(d.exclusions, entry.exclusions)
				all = append(all, d)
			}
		}
		return all
	})
}

// isPassedOn reports whether those who depend on its pom get it too.
func (d dependency) isPassedOn() bool {
	return !d.isOptional && (d.isCompiled() || d.scope == "runtime")
}
