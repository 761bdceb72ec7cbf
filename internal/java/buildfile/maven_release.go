package buildfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// release returns the lowest release that a source set is compiled for, under any one profile.
func (m *maven) release(p *pom, set string) int {
	if set != mainSet && set != testSet {
		return lowest(m.release(p, mainSet), m.release(p, testSet))
	}
	usual := m.model(p)
	usualRelease := usual.release(set)
	release, tried := usualRelease, 0
	for _, ancestor := range usual.lineage {
		release = lowest(release, ancestor.guessedRelease)
		for _, profile := range ancestor.profiles {
			// A shared parent has profiles for all kinds of projects, so only those count that turn themselves on.
			mayBeUsed := ancestor.path != "" && allowsJDK(profile.element, usualRelease) || dependsOnlyOnJDK(profile.element, usualRelease)
			if !mayBeUsed {
				continue
			}
			if tried++; tried > 4*maxDepth {
				return lowest(release, cautiousRelease)
			}
			// Choosing a profile turns off those of the same pom that are active by default.
			release = lowest(release, newModel(usual.lineage, func(other *element) bool {
				isTurnedOff := other.value("activation", "activeByDefault") == "true" &&
					slices.ContainsFunc(ancestor.profiles, func(s section) bool { return s.element == other })
				return other == profile.element || isActiveByDefault(other) && !isTurnedOff
			}).release(set))
		}
	}
	return release
}

// release returns the lowest release of the compiler's executions for the main sources, or for the tests.
func (m *model) release(set string) (release int) {
	goal := "compile"
	if set == testSet {
		goal = "testCompile"
	}
	plugins := m.compilerPlugins()
	for _, id := range executionIDs(plugins, goal) {
		configurations := configurationsOf(plugins, id)
		// Another execution with sources of its own is for a part of a multi-release jar.
		if id != "default-"+goal && parameter(configurations, "compileSourceRoots") != nil {
			continue
		}
		get := func(name, testName string) int {
			if set == testSet {
				return cmp.Or(m.setting(configurations, testName), m.setting(configurations, name))
			}
			return m.setting(configurations, name)
		}
		release = lowest(release, cmp.Or(get("release", "testRelease"), lowest(get("source", "testSource"), get("target", "testTarget"))))
	}
	// A parent that is not at hand may pass on one of these properties, as Spring Boot's does.
	conventional := 0
	for _, key := range []string{"java.version", "jdk.version", "javaVersion"} {
		conventional = lowest(conventional, parseRelease(m.expand("${"+key+"}")))
	}
	missing := m.lineage[len(m.lineage)-1].child("parent")
	if missing == nil {
		return cmp.Or(release, conventional)
	}
	return cmp.Or(lowest(release, conventional), springBootRelease(missing))
}

// springBootRelease returns the release that a parent sets if it is Spring Boot's, and otherwise 0.
func springBootRelease(parent *element) int {
	switch {
	case parent.value("artifactId") != "spring-boot-starter-parent":
		return 0
	case compareVersions(parent.value("version"), "3-alpha") >= 0:
		return 17
	}
	return 8
}

// compilerPlugins returns the declarations of the compiler plugin. An earlier one overrides a later one.
func (m *model) compilerPlugins() (plugins []*element) {
	for _, list := range [][]string{{"build", "plugins"}, {"build", "pluginManagement", "plugins"}} {
		for _, s := range m.sections {
			for _, plugin := range s.list(list...) {
				isWithheld := s.isInherited && plugin.value("inherited") == "false"
				if plugin.value("artifactId") == "maven-compiler-plugin" && !isWithheld && len(plugins) < maxDepth {
					plugins = append(plugins, plugin)
				}
			}
		}
	}
	return plugins
}

func executionIDs(plugins []*element, goal string) []string {
	ids := []string{"default-" + goal}
	for _, plugin := range plugins {
		for _, execution := range plugin.list("executions") {
			hasGoal := slices.ContainsFunc(execution.list("goals"), func(e *element) bool { return e.text == goal })
			if hasGoal && len(ids) < maxDepth {
				ids = append(ids, execution.value("id"))
			}
		}
	}
	return ids
}

// configurationsOf returns what configures an execution. An earlier one overrides a later one.
func configurationsOf(plugins []*element, id string) (configurations []*element) {
	for _, plugin := range plugins {
		for _, execution := range plugin.list("executions") {
			if execution.value("id") == id {
				configurations = append(configurations, execution.child("configuration"))
			}
		}
	}
	for _, plugin := range plugins {
		configurations = append(configurations, plugin.child("configuration"))
	}
	return configurations
}

// parameter returns the element that sets one of the plugin's parameters, or nil.
func parameter(configurations []*element, name string) *element {
	for _, configuration := range configurations {
		if e := configuration.child(name); e != nil && (e.text != "" || e.children != nil || e.overrides) {
			return e
		}
		if configuration != nil && configuration.overrides {
			break
		}
	}
	return nil
}

// setting returns the release in one of the plugin's parameters, or else in its property.
func (m *model) setting(configurations []*element, name string) int {
	property, _ := m.declared("maven.compiler." + name)
	text := m.expand(cmp.Or(parameter(configurations, name).value(), property))
	// Parents pass on properties such as this one without setting them.
	if strings.Contains(text, "${") && !strings.HasPrefix(text, "${maven.compiler.") {
		return cautiousRelease
	}
	return parseRelease(text)
}

var (
	releaseElement = lazy.Regexp(`<(?:(?:maven\.compiler\.)?(?:release|source|target)|(?:java|jdk)\.version)>\s*([\d.]+)\s*<`)
	xmlComment     = lazy.Regexp(`(?s)<!--.*?-->`)
)

// guessRelease returns the lowest release that the text of a broken pom names.
func guessRelease(content string) (release int) {
	for _, found := range releaseElement().FindAllStringSubmatch(xmlComment().ReplaceAllString(content, ""), -1) {
		release = lowest(release, parseRelease(found[1]))
	}
	return release
}
