package buildfile

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A pluginHome is a project that holds convention plugins.
type pluginHome struct {
	dir string
	// classes has the class of each plugin that is not a script, by its ID.
	classes map[string]string
}

type pluginKey struct {
	build *build
	id    string
}

var (
	pluginID     = lazy.Regexp(`^[\w.-]{1,200}$`)
	registration = lazy.Regexp(`^(id|implementationClass) ?= ?"([\w.-]+)"`)
)

func (g *gradle) homesOf(b *build) []pluginHome {
	return g.pluginHomes.get(b, func() (homes []pluginHome) {
		for _, root := range b.includedBuilds {
			for _, dir := range append([]string{root}, slices.Sorted(maps.Values(g.buildAt(root).folders))...) {
				home, fields := pluginHome{dir, map[string]string{}}, map[string]string{}
				g.buildScript(dir).each(func(_, text string) {
					if found := registration().FindStringSubmatch(text); found != nil {
						fields[found[1]] = found[2]
					}
					if len(fields) == 2 {
						home.classes[fields["id"]] = fields["implementationClass"]
						clear(fields)
					}
				})
				if homes = append(homes, home); len(homes) == maxDepth {
					return homes
				}
			}
		}
		return homes
	})
}

// conventionPlugin returns the source of a plugin that the build itself has, or nil.
func (g *gradle) conventionPlugin(b *build, id string) *script {
	if !pluginID().MatchString(id) {
		return nil
	}
	return g.plugins.get(pluginKey{b, id}, func() *script {
		for _, home := range g.homesOf(b) {
			// A Kotlin script's package is the start of its ID.
			files := []string{"groovy/" + id + ".gradle", "kotlin/" + id + ".gradle.kts", "kotlin/" + strings.ReplaceAll(id, ".", "/") + ".gradle.kts"}
			if class := strings.ReplaceAll(home.classes[id], ".", "/"); class != "" {
				files = []string{"kotlin/" + class + ".kt", "java/" + class + ".java", "groovy/" + class + ".groovy", "java/" + class + ".kt"}
			}
			for _, file := range files {
				if s := g.script(path.Join(home.dir, "src/main", file)); s != nil {
					return s
				}
			}
		}
		return nil
	})
}

var (
	pluginRequest = lazy.Regexp("^(?:id ?\\(? ?(\"[^\"]+\")|alias ?\\(?([\\w.]+)|`?([\\w.-]+)`?$)")
	pluginVersion = lazy.Regexp(`\bversion\b(.*)`)
	notApplied    = lazy.Regexp(`\bapply ?\(? ?false`)
	appliedPlugin = lazy.Regexp(`\bapply ?\(? ?(?:plugin ?[:=] ?)?"([^"]+)"`)
	appliedScript = lazy.Regexp(`\bapply ?\(? ?from ?[:=]([^"]*)"(?:(\$\{[^}]*\}|\$[\w.]+)/)?([^"]+)"`)
)

// requestPlugin reads a statement in a block of plugins.
func (p *project) requestPlugin(text string, at place) {
	found := pluginRequest().FindStringSubmatch(text)
	if found == nil {
		return
	}
	id, version, _ := strings.Cut(found[3]+first(p.variables.evaluate(found[1]+found[2])), ":")
	if stated := pluginVersion().FindStringSubmatch(text[len(found[0]):]); stated != nil {
		version = first(p.variables.evaluate(stated[1]))
	}
	if id == springBoot && version != "" {
		p.springBootVersion = version
	}
	if !notApplied().MatchString(text) {
		p.applyPlugin(id, at)
	}
}

func (p *project) applyPlugin(id string, at place) {
	if len(p.plugins) > 4*maxDepth {
		return
	}
	p.plugins[id] = p.plugins[id] || at.applies
	p.run(p.gradle.conventionPlugin(p.build, id), place{dir: at.dir, applies: at.applies, isUncertain: at.isUncertain})
}

// apply reads a statement that may apply a plugin or another script.
func (p *project) apply(text string, at place) {
	if found := appliedPlugin().FindStringSubmatch(text); found != nil {
		p.applyPlugin(found[1], at)
	}
	if found := appliedScript().FindStringSubmatch(text); found != nil {
		dir := at.dir
		if strings.Contains(found[1]+found[2], "root") {
			dir = p.build.root
		}
		p.run(p.gradle.script(path.Join(dir, found[3]), path.Join(p.dir, found[3])), at)
	}
}
