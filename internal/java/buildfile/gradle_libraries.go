package buildfile

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

const (
	springBoot       = "org.springframework.boot"
	springManagement = "io.spring.dependency-management"
)

var (
	springBootPlugin = name{springBoot, "spring-boot-gradle-plugin"}
	springBootBOM    = name{springBoot, "spring-boot-dependencies"}
)

// libraries is what a project's scripts say of its dependencies.
type libraries struct {
	requests []request
	// springBootVersion is that of the plugin, which brings its BOM.
	springBootVersion string
}

// A request is one entry in a block of dependencies.
type request struct {
	dependency
	kind requestKind
	// projectDir is the folder of another project of the build, if that is what is asked for.
	projectDir string
	set        string
	// isExported says that the projects that depend on this one compile against it too.
	isExported bool
}

type requestKind int

const (
	libraryRequest requestKind = iota
	// A constraint gives a version, but adds no library.
	constraintRequest
	platformRequest
	// A forcedRequest is for a BOM whose versions override the others.
	forcedRequest
)

var (
	declaration   = lazy.Regexp(`^(?:add ?\(? ?)?"?(\w+)"?[ (,]+(.+)`)
	configuration = lazy.Regexp(`^(\w*?)((?i:implementation|api|compileOnlyApi|compileOnly|compile|providedCompile))$`)
	namedArgument = lazy.Regexp(`\b(group|name|module|version|classifier) ?[:=]`)
	otherProject  = lazy.Regexp(`\bproject ?\( ?(?:path ?[:=] ?)?"([^"]*)"|\bprojects\.([\w.]+)`)
	capital       = lazy.Regexp(`[A-Z]`)
)

// declare reads a statement in a block of dependencies.
func (p *project) declare(s statement, at place) {
	found := declaration().FindStringSubmatch(s.text)
	if found == nil || len(p.requests) >= maxFiles {
		return
	}
	r, arguments := request{kind: libraryRequest, set: mainSet}, found[2]
	parts := configuration().FindStringSubmatch(found[1])
	switch {
	case found[1] == "classpath":
		for _, d := range p.notations(arguments) {
			if d.name == springBootPlugin {
				p.springBootVersion = d.version
			}
		}
		return
	case !at.applies:
		return
	case found[1] == "mavenBom" || strings.Contains(arguments, "enforcedPlatform"):
		r.kind = forcedRequest
	case found[1] == "dependency" || at.isIn("constraints"):
		r.kind = constraintRequest
	case parts == nil:
		return
	case strings.Contains(arguments, "platform("):
		r.kind = platformRequest
	}
	if parts != nil {
		if parts[1] != "" {
			r.set = parts[1]
		}
		role := strings.ToLower(parts[2])
		r.isExported = r.set == mainSet && (role == "compile" || strings.HasSuffix(role, "api"))
	}
	if other := otherProject().FindStringSubmatch(arguments); other != nil {
		// The accessor projects.dataAccess.core stands for ":data-access:core".
		r.projectDir = p.build.folder(other[1] + strings.ToLower(capital().ReplaceAllString(strings.ReplaceAll(other[2], ".", ":"), "-$0")))
		p.requests = append(p.requests, r)
		return
	}
	exclusions := p.exclusions(s.body)
	for _, r.dependency = range p.notations(arguments) {
		r.exclusions = exclusions
		p.requests = append(p.requests, r)
	}
}

// notations returns the libraries that the arguments of a declaration name.
func (p *project) notations(arguments string) (all []dependency) {
	if strings.Contains(arguments, "BOM_COORDINATES") {
		return []dependency{{coordinates: coordinates{name: springBootBOM}}}
	}
	if fields := p.namedArguments(arguments); fields["name"] != "" {
		return []dependency{{coordinates: coordinates{name{fields["group"], fields["name"]}, fields["version"], fields["classifier"]}}}
	}
	for _, notation := range p.variables.evaluate(arguments) {
		notation, extension, _ := strings.Cut(notation, "@")
		if parts := strings.Split(notation+"::", ":"); len(parts) >= 4 {
			version, _, _ := strings.Cut(parts[2], "!!")
			all = append(all, dependency{coordinates: coordinates{name{parts[0], parts[1]}, version, parts[3]}, hasNoJar: extension != "" && extension != "jar"})
		}
	}
	return all
}

func (p *project) namedArguments(arguments string) map[string]string {
	fields := map[string]string{}
	for _, at := range namedArgument().FindAllStringSubmatchIndex(arguments, 8) {
		if strings.Count(arguments[:at[0]], `"`)%2 == 0 {
			fields[arguments[at[2]:at[3]]] = first(p.variables.evaluate(upTo(arguments[at[1]:], ",")))
		}
	}
	return fields
}

var notTransitive = lazy.Regexp(`^(?:isT|t)ransitive ?= ?false`)

func (p *project) exclusions(body []statement) (excluded []name) {
	for _, s := range body {
		fields := p.namedArguments(s.text)
		if notTransitive().MatchString(s.text) || strings.HasPrefix(s.text, "exclude") && len(fields) > 0 {
			e := name{"*", "*"}
			if group, isGiven := fields["group"]; isGiven {
				e.group = group
			}
			if artifact, isGiven := fields["module"]; isGiven {
				e.artifact = artifact
			}
			excluded = append(excluded, e)
		}
	}
	return excluded
}

// bom returns the pom of a BOM, or nil. Spring Boot's has the version of its plugin, which a convention plugin may bring.
func (p *project) bom(of coordinates) *pom {
	if of.name == springBootBOM && of.version == "" {
		of.version = p.springBootVersion
		for _, home := range p.gradle.homesOf(p.build) {
			for _, r := range p.gradle.project(home.dir).requests {
				if r.name == springBootPlugin && of.version == "" {
					of.version = r.version
				}
			}
		}
	}
	return p.gradle.maven.cachedPom(of)
}

// jars returns the classpath of a source set. Any but the main one is given the libraries of all.
func (g *gradle) jars(set sourceSet) []string {
	var direct []dependency
	var platforms, forced []*pom
	constraints := map[identity]dependency{}
	own := g.project(set.dir)
	seen := map[string]bool{set.dir: true}
	for queue := []*project{own}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		for _, r := range p.requests {
			isVisible := r.isExported || p == own && (r.set == mainSet || set.name != mainSet)
			switch {
			case !isVisible:
			case r.projectDir != "":
				if !seen[r.projectDir] && len(seen) < maxFiles && g.buildOf(r.projectDir) == own.build {
					seen[r.projectDir], queue = true, append(queue, g.project(r.projectDir))
				}
			case r.kind == constraintRequest:
				constraints[r.identity()] = r.dependency
			case r.kind == platformRequest:
				platforms = append(platforms, p.bom(r.coordinates))
			case r.kind == forcedRequest:
				forced = append(forced, p.bom(r.coordinates))
			default:
				direct = append(direct, r.dependency)
			}
		}
	}
	if own.plugins[springBoot] && own.plugins[springManagement] {
		forced = append(forced, own.bom(coordinates{name: springBootBOM}))
	}
	constraint := func(id identity) (dependency, bool) {
		d, found := constraints[id]
		return d, found
	}
	return g.maven.highestJars(direct, append(managed{constraint}, g.maven.managedBy(platforms...)...), g.maven.managedBy(forced...))
}
