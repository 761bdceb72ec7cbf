package buildfile

import (
	"slices"
	"strings"
)

// A managedList is the dependencyManagement of one section, as it is written. The poms that inherit it share
// it, and each fills in only the entries that it is asked about, since a parent often lists all its modules.
type managedList struct {
	entries []*element
	// These have positions in entries: by their artifact, or those whose artifact is a property, and those that may be imports.
	byArtifact        map[string][]int
	computed, imports []int
}

func (m *maven) managedList(s section) *managedList {
	return m.managedLists.get(s.element, func() *managedList {
		list := &managedList{entries: s.list("dependencyManagement", "dependencies"), byArtifact: map[string][]int{}}
		for i, e := range list.entries {
			if artifact := e.value("artifactId"); strings.Contains(artifact, "${") {
				list.computed = append(list.computed, i)
			} else {
				list.byArtifact[artifact] = append(list.byArtifact[artifact], i)
			}
			if scope := e.value("scope"); scope == "import" || strings.Contains(scope, "${") {
				list.imports = append(list.imports, i)
			}
		}
		return list
	})
}

// A management is what a pom itself says of the libraries that it may come to depend on.
type management struct {
	model *model
	lists []*managedList
	// computed has, for each list, the positions of its computed entries by their artifact in this pom.
	computed []map[string][]int
	imports  []coordinates
}

func (m *maven) management(p *pom) *management {
	return m.managements.get(p, func() *management {
		own, isImported := &management{model: m.model(p)}, map[name]bool{}
		for _, s := range own.model.sections {
			list, computed := m.managedList(s), map[string][]int{}
			if len(list.entries) == 0 {
				continue
			}
			for _, i := range list.computed {
				artifact := own.model.expand(list.entries[i].value("artifactId"))
				computed[artifact] = append(computed[artifact], i)
			}
			for _, i := range list.imports {
				if d := own.model.dependency(list.entries[i]); d.scope == "import" && !isImported[d.name] {
					isImported[d.name], own.imports = true, append(own.imports, d.coordinates)
				}
			}
			own.lists, own.computed = append(own.lists, list), append(own.computed, computed)
		}
		return own
	})
}

func (own *management) entry(id identity) (_ dependency, found bool) {
	for i, list := range own.lists {
		positions := slices.Concat(list.byArtifact[id.artifact], own.computed[i][id.artifact])
		slices.Sort(positions)
		for _, at := range positions[:min(len(positions), maxValues)] {
			if d := own.model.dependency(list.entries[at]); d.identity() == id && d.scope != "import" {
				return d, true
			}
		}
	}
	return dependency{}, false
}

// managed looks up the entries of several poms. An earlier one overrides a later one.
type managed []func(identity) (_ dependency, found bool)

func (all managed) of(d dependency) dependency {
	for _, lookUp := range all {
		if entry, found := lookUp(d.identity()); found {
			return entry
		}
	}
	return dependency{}
}

// managedBy returns the entries of some poms and of the BOMs that they import.
func (m *maven) managedBy(poms ...*pom) (all managed) {
	seen, asked := map[*pom]bool{nil: true}, 0
	var add func(p *pom)
	add = func(p *pom) {
		if seen[p] {
			return
		}
		seen[p] = true
		own := m.management(p)
		all = append(all, own.entry)
		for _, bom := range own.imports {
			if asked++; asked <= maxFiles {
				add(m.pomOf(p, bom))
			}
		}
	}
	for _, p := range poms {
		add(p)
	}
	return all
}
