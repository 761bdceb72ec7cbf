package buildfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// gradle reads the scripts of the repository's Gradle builds.
type gradle struct {
	files *repository
	maven *maven

	scripts     memo[string, *script]
	properties  memo[string, map[string][]string]
	builds      memo[string, *build]
	projects    memo[string, *project]
	pluginHomes memo[*build, []pluginHome]
	plugins     memo[pluginKey, *script]
}

type script struct {
	path       string
	statements []statement
}

// script returns the first of some scripts that is there, or nil.
func (g *gradle) script(files ...string) *script {
	for _, file := range files {
		if s := g.scripts.get(file, func() *script {
			if content, found := g.files.file(file); found {
				return &script{file, parseScript(content)}
			}
			return nil
		}); s != nil {
			return s
		}
	}
	return nil
}

// named returns a script in a folder, in Groovy or in Kotlin, or nil.
func (g *gradle) named(dir, name string) *script {
	file := path.Join(dir, name+".gradle")
	return g.script(file, file+".kts")
}

// buildScript returns the script of the project in a folder, or nil. Large builds name it after the folder.
func (g *gradle) buildScript(dir string) *script {
	if s := g.named(dir, "build"); s != nil || dir == "." {
		return s
	}
	return g.named(dir, path.Base(dir))
}

// isProject reports whether a folder is a project's, given the path from it to some sources.
func (g *gradle) isProject(dir, below string) bool {
	if g.named(dir, "build") != nil {
		return true
	}
	// Any other project is looked for only where the layout suggests one.
	return strings.HasPrefix(below, "src/") && (g.buildScript(dir) != nil || g.buildOf(dir).isIncluded[dir])
}

// A build is what the projects under one settings script share.
type build struct {
	root     string
	settings *script
	// folders has the folder of each project that the settings include, by its path, such as ":a:b".
	folders    map[string]string
	isIncluded map[string]bool // by folder
	catalogs   map[string][]string
	// includedBuilds are the folders that may hold the build's own plugins.
	includedBuilds []string
	// plans has those of the scripts that its projects have run.
	plans memo[*script, plan]
}

// folder returns where the project with a path is.
func (b *build) folder(projectPath string) string {
	projectPath = fromRoot(projectPath)
	return cmp.Or(b.folders[projectPath], path.Join(b.root, strings.ReplaceAll(projectPath[1:], ":", "/")))
}

// fromRoot spells a project's path with the colon at its start, which a script may leave out.
func fromRoot(projectPath string) string { return ":" + strings.TrimPrefix(projectPath, ":") }

// buildOf returns the build that a folder belongs to.
func (g *gradle) buildOf(dir string) *build {
	root := dir
	for above := range upFrom(dir) {
		if g.named(above, "settings") != nil || path.Base(above) == "buildSrc" {
			return g.buildAt(above)
		}
		if g.named(above, "build") != nil {
			root = above
		}
	}
	return g.buildAt(root)
}

var (
	quoted        = lazy.Regexp(`"([^"]*)"`)
	includeCall   = lazy.Regexp(`^include(Build)?[ (]`)
	projectFolder = lazy.Regexp(`^project\("([^"]+)"\)\.projectDir ?=[^"]*"(?:\$\{?\w+\}?/)?([^"]+)"`)
	catalogFile   = lazy.Regexp(`^from ?\(? ?files\("([^"]+)"`)
	lastWord      = lazy.Regexp(`(\w+)\W*$`)
)

func (g *gradle) buildAt(root string) *build {
	return g.builds.get(root, func() *build {
		b := &build{
			root: root, settings: g.named(root, "settings"), folders: map[string]string{}, catalogs: map[string][]string{},
			includedBuilds: []string{path.Join(root, "buildSrc"), path.Join(root, "build-logic")},
		}
		catalogs := map[string]string{"libs": "gradle/libs.versions.toml"}
		b.settings.each(func(head, text string) {
			if found := includeCall().FindStringSubmatch(text); found != nil {
				for _, argument := range quoted().FindAllStringSubmatch(text, maxFiles) {
					b.include(argument[1], found[1] != "")
				}
			} else if found := projectFolder().FindStringSubmatch(text); found != nil {
				b.folders[fromRoot(found[1])] = path.Join(root, found[2])
			} else if found, name := catalogFile().FindStringSubmatch(text), lastWord().FindStringSubmatch(head); found != nil && name != nil && len(catalogs) < 16 {
				catalogs[name[1]] = found[1]
			}
		})
		b.isIncluded = map[string]bool{}
		for _, folder := range b.folders {
			b.isIncluded[folder] = true
		}
		for name, file := range catalogs {
			if content, found := g.files.file(path.Join(root, file)); found {
				addCatalog(b.catalogs, name, content)
			}
		}
		return b
	})
}

func (b *build) include(name string, isBuild bool) {
	dir := b.folder(name)
	switch {
	case !isBuild && len(b.folders) < maxFiles:
		b.folders[fromRoot(name)] = dir
	case isBuild && len(b.includedBuilds) < 16 && !slices.Contains(b.includedBuilds, dir):
		b.includedBuilds = append(b.includedBuilds, dir)
	}
}

// each visits every statement of a script, which may be nil, with the head of the block that it is in.
func (s *script) each(visit func(head, text string)) {
	var walk func(head string, statements []statement)
	walk = func(head string, statements []statement) {
		for _, st := range statements {
			visit(head, st.text)
			walk(st.text[:min(len(st.text), maxValueSize)], st.body)
		}
	}
	if s != nil {
		walk("", s.statements)
	}
}

func (g *gradle) propertiesAt(dir string) map[string][]string {
	return g.properties.get(dir, func() map[string][]string {
		content, _ := g.files.file(path.Join(dir, "gradle.properties"))
		return parseProperties(content)
	})
}
