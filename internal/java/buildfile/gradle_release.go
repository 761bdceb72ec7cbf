package buildfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A compilation is what a project's scripts say of the Java release.
type compilation struct {
	settings map[settingKey]setting
	// isUnclear says that some setting could not be worked out.
	isUnclear bool
}

// A settingKey has an empty set for what holds for all source sets.
type settingKey struct{ set, name string }

// The names of the settings.
const (
	releaseOption       = "release"
	sourceCompatibility = "sourcecompatibility"
	targetCompatibility = "targetcompatibility"
	toolchainVersion    = "languageversion"
)

// A setting has the last release that it was given for certain, and the lowest that it may have been given.
type setting struct{ certain, possible int }

// releaseSetting finds a setting, or its getter or setter, up to where its value starts.
var releaseSetting = lazy.Regexp(`\b(?:[gs]et)?((?i:release|sourceCompatibility|targetCompatibility|languageVersion|jvmToolchain))(?:\(\))?(?: ?= ?|\.(?:set|value|convention)\(|\(| )|"--(release)"(?: ?,| ?<<)`)

// configure reads a statement that may set the release.
func (p *project) configure(text string, outer place) {
	// Few statements have one, and this is much faster than the pattern.
	if !slices.ContainsFunc([]string{"elease", "Compatibility", "anguageVersion", "jvmToolchain"}, func(part string) bool { return strings.Contains(text, part) }) {
		return
	}
	for _, found := range releaseSetting().FindAllStringSubmatchIndex(text, maxDepth) {
		before, expression := text[:found[0]], upTo(text[found[1]:], ";,")
		isMention := strings.Count(before, `"`)%2 == 1 || strings.IndexAny(strings.TrimSpace(expression)+"=", "=<>!?:") == 0
		if isMention {
			continue
		}
		name := releaseOption
		if found[2] >= 0 {
			name = strings.Replace(strings.ToLower(text[found[2]:found[3]]), "jvmtoolchain", toolchainVersion, 1)
		}
		if at := outer.within(before); isForCompiler(name, expression, at) {
			p.record(name, expression, at)
		}
	}
}

// isForCompiler tells the compiler's settings from others of the same name.
func isForCompiler(name, expression string, at place) bool {
	switch {
	case at.isIn("launcherFor", "javadocToolFor", "Javadoc", "javadoc"):
		return false
	case name == releaseOption:
		return at.isIn("options", "getOptions", "compilerArgs")
	case name == toolchainVersion: // Kotlin has a languageVersion too
		return !at.isIn("kotlinOptions", "compilerOptions", "languageSettings") && !strings.Contains(expression, "Kotlin")
	}
	return true
}

func (p *project) record(name, expression string, at place) {
	release := 0
	for _, value := range p.variables.evaluate(expression) {
		release = lowest(release, parseRelease(value))
	}
	if release == 0 && strings.Contains(expression, ".current()") { // whichever JDK runs the build
		return
	}
	if release == 0 {
		p.isUnclear = true
		setsLanguage := name == releaseOption || name == sourceCompatibility
		if at.isUncertain || !setsLanguage {
			return
		}
		release = cautiousRelease
	}
	key := settingKey{name: name}
	for _, head := range at.heads {
		if found := compileTask().FindStringSubmatch(head); found != nil {
			key.set = cmp.Or(strings.ToLower(found[1]), mainSet)
		}
	}
	s := p.settings[key]
	if at.isUncertain {
		s.possible = lowest(s.possible, release)
	} else {
		s.certain = release
	}
	p.settings[key] = s
	// What is set for every task overrides what was set for one before.
	if key.set == "" && at.isIn("JavaCompile") {
		for _, set := range []string{mainSet, testSet} {
			if s, found := p.settings[settingKey{set, name}]; found {
				p.settings[settingKey{set, name}] = setting{s.certain, lowest(s.possible, release)}
			}
		}
	}
}

// release returns the release of a source set, or 0.
func (p *project) release(set string) int {
	if set == "" {
		return lowest(p.release(mainSet), p.release(testSet))
	}
	get := func(name string) (release int, isCertain bool) {
		own, general := p.settings[settingKey{strings.ToLower(set), name}], p.settings[settingKey{name: name}]
		certain := cmp.Or(own.certain, general.certain)
		return lowest(certain, own.possible, general.possible), certain != 0
	}
	release, isCertain := get(releaseOption)
	toolchain, _ := get(toolchainVersion)
	if !isCertain {
		source, _ := get(sourceCompatibility)
		target, _ := get(targetCompatibility)
		release = lowest(release, source, target)
	}
	if release = lowest(release, toolchain); release == 0 && p.isUnclear {
		return cautiousRelease
	}
	return release
}
