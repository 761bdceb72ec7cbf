package buildfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A project is what the scripts of a Gradle build say of one of its projects.
type project struct {
	gradle *gradle
	build  *build
	dir    string

	variables variables
	plugins   map[string]bool
	hasRun    map[scriptRun]bool
	compilation
	libraries
}

type scriptRun struct {
	script  *script
	applies bool
}

// A place is where a statement stands.
type place struct {
	// dir is the folder of the project that the script was written for.
	dir string
	// applies is false where a statement configures another project. Its variables are still inherited.
	applies bool
	// isUncertain says that the statement may not be run, or may be run for only some tasks.
	isUncertain bool
	// heads has the words of the blocks around it.
	heads []string
}

// isIn reports whether a block around it has any of some words.
func (at place) isIn(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(at.heads, word) })
}

// project reads the settings, then the scripts from the root's down to that of a folder.
func (g *gradle) project(dir string) *project {
	return g.projects.get(dir, func() *project {
		b := g.buildOf(dir)
		p := &project{
			gradle: g, build: b, dir: dir, variables: variables{map[string][]string{}, b.catalogs},
			plugins: map[string]bool{}, hasRun: map[scriptRun]bool{}, compilation: compilation{settings: map[settingKey]setting{}},
		}
		dirs := slices.Collect(upFrom(dir))
		dirs = dirs[:slices.Index(dirs, b.root)+1]
		for _, above := range slices.Backward(dirs) {
			maps.Copy(p.variables.own, g.propertiesAt(above))
			if above == b.root {
				p.run(b.settings, place{dir: above})
			}
			p.run(g.buildScript(above), place{dir: above, applies: above == dir})
		}
		return p
	})
}

func (p *project) run(s *script, at place) {
	if key := (scriptRun{s, at.applies}); s != nil && !p.hasRun[key] && len(p.hasRun) < 4*maxDepth {
		p.hasRun[key] = true
		plan := p.build.planOf(s)
		positions := slices.Concat(plan.common, plan.byProject[p.dir])
		slices.Sort(positions)
		for _, i := range positions {
			p.read(s.statements[i:i+1], at)
		}
	}
}

// A plan has the positions of a script's statements that bear on every project, and of those for only one, by its folder.
// Each project runs the settings and the root's script, which may have a statement for each of the others.
type plan struct {
	common    []int
	byProject map[string][]int
}

func (b *build) planOf(s *script) plan {
	return b.plans.get(s, func() plan {
		p := plan{byProject: map[string][]int{}}
		for i, st := range s.statements {
			isOfLayout := s == b.settings && st.body == nil && (includeCall().MatchString(st.text) || projectFolder().MatchString(st.text))
			if found := namedProject().FindStringSubmatch(st.text); found != nil && st.body != nil {
				p.byProject[b.folder(found[1])] = append(p.byProject[b.folder(found[1])], i)
			} else if !isOfLayout {
				p.common = append(p.common, i)
			}
		}
		return p
	})
}

func (p *project) read(statements []statement, at place) {
	for _, s := range statements {
		if len(at.heads) > 0 && at.heads[len(at.heads)-1] == "plugins" {
			p.requestPlugin(s.text, at)
		}
		p.variables.assign(s.text, !at.isUncertain)
		if strings.Contains(s.text, "apply") {
			p.apply(s.text, at)
		}
		if at.isIn("dependencies", "dependencyManagement") {
			p.declare(s, at)
		} else if at.applies {
			p.configure(s.text, at)
		}
		if s.body == nil {
			continue
		}
		if inner, isRelevant := p.enter(s.text, at); isRelevant {
			p.read(s.body, inner)
		}
	}
}

var (
	word         = lazy.Regexp(`\w+`)
	namedProject = lazy.Regexp(`^project ?\( ?"([^"]*)" ?\)$`)
	compileTask  = lazy.Regexp(`^compile(\w*)Java$`)
	// plainWords are those that may lead to a setting without putting a condition on it.
	plainWords = strings.Fields(`allprojects subprojects project buildscript ext extra plugins it this with apply
		java toolchain kotlin android compileOptions extensions configure JavaPluginExtension
		tasks withType named getByName JavaCompile class configureEach all options javaCompiler set javaToolchains compilerFor`)
)

// within returns the place that a block's head, or the start of a statement, leads to.
func (at place) within(head string) place {
	words := word().FindAllString(head, maxDepth)
	at.isUncertain = at.isUncertain || slices.ContainsFunc(words, func(w string) bool {
		return !slices.Contains(plainWords, w) && !compileTask().MatchString(w)
	})
	if len(at.heads) < 4*maxDepth {
		at.heads = slices.Concat(at.heads, words)
	}
	return at
}

// enter returns the place inside a block, unless the block is only for other projects.
func (p *project) enter(head string, at place) (_ place, isRelevant bool) {
	if found := namedProject().FindStringSubmatch(head); found != nil {
		at.applies = true
		return at, p.build.folder(found[1]) == p.dir
	}
	inner := at.within(head)
	own := place{heads: inner.heads[len(at.heads):]}
	switch {
	case own.isIn("allprojects", "beforeProject", "afterProject"):
		inner.applies = true
	case own.isIn("subprojects"):
		inner.applies = true
		return inner, at.dir != p.dir
	case strings.HasPrefix(head, "configure(") && !own.isIn("JavaPluginExtension"): // some list of projects
		inner.applies, inner.isUncertain = true, true
	}
	return inner, true
}
