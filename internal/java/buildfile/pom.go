package buildfile

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// maven reads poms, those of the repository and those in the caches.
type maven struct {
	files  *repository
	caches func() caches

	inRepository memo[string, *pom]
	inCaches     memo[coordinates, *pom]
	reactors     memo[string, map[name]*pom]
	models       memo[*pom, *model]
	managedLists memo[*element, *managedList]
	managements  memo[*pom, *management]
	dependencies memo[*pom, []dependency]
}

// A pom is one file, without what it inherits.
type pom struct {
	// element is nil if the file cannot be understood, as while it is typed or merged.
	*element
	// path is empty for one in a cache.
	path string
	// guessedRelease is the lowest that the text of a file without an element names.
	guessedRelease int
	project        section
	profiles       []section
}

// A section is a project or one of its profiles.
type section struct {
	*element
	properties  map[string]string
	isInherited bool
}

func newSection(e *element) section {
	s := section{element: e, properties: map[string]string{}}
	for _, property := range e.list("properties") {
		s.properties[property.name] = property.text
	}
	return s
}

func parsePom(path, content string) *pom {
	root := parseXML(content)
	if root == nil || root.name != "project" {
		return &pom{path: path, guessedRelease: guessRelease(content)}
	}
	p := &pom{element: root, path: path, project: newSection(root)}
	for _, profile := range root.list("profiles") {
		if len(p.profiles) < 2*maxDepth {
			p.profiles = append(p.profiles, newSection(profile))
		}
	}
	return p
}

// own returns the pom's group or version, which it may leave to its parent.
func (p *pom) own(field string) string { return cmp.Or(p.value(field), p.value("parent", field)) }

// pomAt returns a pom of the repository, or nil.
func (m *maven) pomAt(file string) *pom {
	return m.inRepository.get(file, func() *pom {
		if content, found := m.files.file(file); found {
			return parsePom(file, content)
		}
		return nil
	})
}

// pomFrom returns the pom that another names by a relative path, to it or to its folder.
func (m *maven) pomFrom(from *pom, relative string) *pom {
	file := path.Join(path.Dir(from.path), strings.ReplaceAll(relative, `\`, "/"))
	if extension := path.Ext(file); extension != ".xml" && extension != ".pom" {
		file = path.Join(file, "pom.xml")
	}
	return m.pomAt(file)
}

// cachedPom returns a library's pom, or nil.
func (m *maven) cachedPom(of coordinates) *pom {
	of.classifier = ""
	return m.inCaches.get(of, func() *pom {
		of.version = m.caches().pin(of)
		if content, found := readPlainFile(m.caches().find(of, ".pom")); found {
			return parsePom("", content)
		}
		return nil
	})
}

// sibling returns the module with some coordinates that is built together with a pom, or nil.
func (m *maven) sibling(from *pom, of coordinates) *pom {
	if from == nil || from.path == "" {
		return nil
	}
	for dir := range upFrom(path.Dir(from.path)) {
		if p := m.reactor(dir)[of.name]; p != nil && mayBeEqual(p.own("version"), of.version) {
			return p
		}
	}
	return nil
}

// mayBeEqual compares values whose properties are not filled in. One that is left out is inferred.
func mayBeEqual(a, b string) bool {
	return a == b || a == "" || b == "" || strings.Contains(a+b, "${")
}

// reactor returns the pom in a folder and its modules, at any depth.
func (m *maven) reactor(dir string) map[name]*pom {
	return m.reactors.get(dir, func() map[name]*pom {
		top := m.pomAt(path.Join(dir, "pom.xml"))
		if top == nil {
			return nil
		}
		modules, seen, asked := map[name]*pom{}, map[*pom]bool{nil: true, top: true}, 0
		for queue := []*pom{top}; len(queue) > 0; queue = queue[1:] {
			p := queue[0]
			modules[name{p.own("groupId"), p.value("artifactId")}] = p
			for _, s := range append([]section{p.project}, p.profiles...) {
				for _, listed := range slices.Concat(s.list("modules"), s.list("subprojects")) {
					if asked++; asked > maxFiles {
						return modules
					}
					if module := m.pomFrom(p, listed.text); !seen[module] {
						seen[module], queue = true, append(queue, module)
					}
				}
			}
		}
		return modules
	})
}

// parent returns a pom's parent, or nil.
func (m *maven) parent(p *pom) *pom {
	named := p.child("parent")
	if named == nil {
		return nil
	}
	of := coordinates{name: name{named.value("groupId"), named.value("artifactId")}, version: named.value("version")}
	var near *pom
	if relative := named.child("relativePath"); p.path != "" && (relative == nil || relative.text != "") {
		near = m.pomFrom(p, cmp.Or(relative.value(), ".."))
	}
	if near == p || near != nil && !mayBeEqual(near.value("artifactId"), of.artifact) {
		near = nil
	}
	if near != nil && mayBeEqual(near.own("version"), of.version) {
		return near
	}
	// A released version never changes, so the cache's copy spares reading every module.
	cached := m.cachedPom(of)
	if cached != nil && !strings.HasSuffix(of.version, "-SNAPSHOT") {
		return cached
	}
	return cmp.Or(m.sibling(p, of), cached, near)
}
