package custom

import (
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
)

//go:embed tools.toml
var toolsFile string

type toolList struct {
	Tool []struct {
		Name, Checks string
		Signs        []*regexp.Regexp
	}
	Checkstyle map[string]*regexp.Regexp
}

var tools = sync.OnceValue(func() (list toolList) {
	if _, err := toml.Decode(toolsFile, &list); err != nil {
		panic(err) // any test finds this
	}
	return list
})

// maxConfigurations is how many build files, and how many other XML files, are read. Those nearest the root come first.
const maxConfigurations = 200

var (
	xmlComment       = lazy.Regexp(`(?s)<!--.*?-->`)
	scriptComment    = lazy.Regexp(`(?m)^\s*(//.*|/\*(?s:.*?)\*/)`)
	checkstyleModule = lazy.Regexp(`^\s+name\s*=\s*["'](?:[\w.]+\.)?(\w+?)(?:Check)?["']`)
	// A module that only reports, or is switched off, enforces nothing.
	lenientSeverity = lazy.Regexp(`name\s*=\s*["']severity["']\s+value\s*=\s*["'](ignore|info)["']`)
)

// checks has, for each check that a build makes, the tool that makes it and where that is set up.
type checks map[string]string

func (k checks) enforcerOf(c *choice) string {
	for _, name := range c.enforcedBy {
		if k[name] != "" {
			return k[name]
		}
	}
	return ""
}

func (k checks) add(check, tool, file string) {
	if k[check] == "" {
		k[check] = tool + " (" + file + ")"
	}
}

func checksOf(r *repo.Repository) checks {
	var builds, others []string
	for _, name := range r.OtherPaths {
		if path.Base(name) == "pom.xml" || strings.HasSuffix(name, ".gradle") || strings.HasSuffix(name, ".gradle.kts") {
			builds = append(builds, name)
		} else if path.Ext(name) == ".xml" {
			others = append(others, name)
		}
	}
	found, runsCheckstyle := checks{}, false
	for _, name := range nearestRoot(builds) {
		build := withoutComments(r, name)
		for _, tool := range tools().Tool {
			if !slices.ContainsFunc(tool.Signs, func(sign *regexp.Regexp) bool { return !sign.MatchString(build) }) {
				for check := range strings.FieldsSeq(tool.Checks) {
					found.add(check, tool.Name, name)
				}
			}
		}
		runsCheckstyle = runsCheckstyle || strings.Contains(build, "checkstyle")
		found.addModules(build, name) // Maven's plugin takes its rules inline too
	}
	if runsCheckstyle { // otherwise a configuration is only for those who set up their editor with it
		for _, name := range nearestRoot(others) {
			found.addModules(withoutComments(r, name), name)
		}
	}
	return found
}

// addModules adds the checks of a file, if it configures Checkstyle.
func (k checks) addModules(configuration, file string) {
	if !strings.Contains(configuration, "Checker") {
		return
	}
	for _, module := range strings.Split(configuration, "<module")[1:] {
		module, _, _ = strings.Cut(module, "</module>")
		name := checkstyleModule().FindStringSubmatch(module)
		if name == nil || lenientSeverity().MatchString(module) {
			continue
		}
		k.add(name[1], "Checkstyle", file)
		for check, sign := range tools().Checkstyle {
			if sign.MatchString(module) {
				k.add(check, "Checkstyle", file)
			}
		}
	}
}

func nearestRoot(paths []string) []string {
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return paths[:min(len(paths), maxConfigurations)]
}

func withoutComments(r *repo.Repository, name string) string {
	content, _ := r.Other(name) // one that cannot be read sets up nothing
	if path.Ext(name) == ".xml" {
		return xmlComment().ReplaceAllLiteralString(content, "")
	}
	return scriptComment().ReplaceAllLiteralString(content, "")
}
