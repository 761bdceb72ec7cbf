// Package buildfile reads what a Maven or Gradle build says of its Java sources: their release, and their
// libraries. It runs no build and downloads nothing, and it trusts no file of the repository.
package buildfile

import (
	"io/fs"
	"iter"
	"path"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// These bound the work that a repository can cause.
const (
	// maxFileSize is how much of a build file is read.
	maxFileSize = 2 << 20
	// maxValueSize bounds a value with its properties filled in.
	maxValueSize = 512
	// maxDepth bounds the nesting of elements and blocks, and a chain of parents.
	maxDepth = 64
	// maxFiles bounds the libraries, BOMs, modules or scripts that are followed from one place.
	maxFiles = 4096
)

// A Module is what a build says of some of its Java sources. Tests have a Module of their own.
type Module struct {
	// Release is the Java release that they are compiled for, or 0 if none is named. In doubt, it is the lower one.
	Release int
	// Jars returns the libraries that they are compiled against and that are in the Maven or
	// Gradle cache, nearest first. The caller must not change the list.
	Jars func() []string
}

// Modules finds the module of each Java file of a repository. It reads each file once, in
// the repository and in the caches. It may be used from several goroutines.
type Modules struct {
	maven    *maven
	gradle   *gradle
	byFolder memo[string, Module]
	bySet    memo[sourceSet, Module]
}

// A sourceSet is the main sources of the module in a folder, its tests, or some others.
type sourceSet struct{ dir, name string }

const (
	mainSet = "main"
	testSet = "test"
)

// New returns the modules of a repository. Read is asked only for build files, by paths from the
// repository's root with slashes, and by one goroutine at a time.
func New(read func(path string) (content string, found bool)) *Modules {
	files := &repository{read: read}
	mvn := &maven{files: files, caches: sync.OnceValue(findCaches)}
	return &Modules{maven: mvn, gradle: &gradle{files: files, maven: mvn}}
}

// Of returns the module that holds a Java file.
func (m *Modules) Of(javaPath string) Module {
	folder := path.Dir(javaPath)
	return m.byFolder.get(folder, func() Module {
		var nearest Module
		for dir := range upFrom(folder) {
			module, found := m.at(dir, folder)
			if found && nearest.Jars == nil {
				nearest = module
			}
			// A module that names no release is most likely built like the one around it.
			if nearest.Release = module.Release; nearest.Release != 0 {
				break
			}
		}
		if nearest.Jars == nil {
			nearest.Jars = func() []string { return nil }
		}
		return nearest
	})
}

// at returns what a build in dir, if there is one, says of the sources in a folder below it.
func (m *Modules) at(dir, folder string) (_ Module, found bool) {
	below := folder + "/"
	if dir != "." {
		below = below[len(dir)+1:]
	}
	p, isGradle := m.maven.pomAt(path.Join(dir, "pom.xml")), m.gradle.isProject(dir, below)
	if p == nil && !isGradle {
		return Module{}, false
	}
	set := sourceSet{dir, conventionalSet(below)}
	if p != nil {
		set.name = m.maven.model(p).sourceSet(below)
	}
	return m.bySet.get(set, func() Module {
		var release int
		if p != nil {
			release = m.maven.release(p, set.name)
		}
		if isGradle {
			release = lowest(release, m.gradle.project(dir).release(set.name))
		}
		return Module{Release: release, Jars: sync.OnceValue(func() (jars []string) {
			if p != nil {
				jars = m.maven.jars(p, set.name)
			}
			// Of two builds, the one that the user runs has more in the cache.
			if isGradle {
				if others := m.gradle.jars(set); len(others) > len(jars) {
					return others
				}
			}
			return jars
		})}
	}), true
}

// conventionalSet returns the name of the source set of a folder such as "src/test/java/", or "".
func conventionalSet(below string) string {
	if parts := strings.SplitN(below, "/", 4); len(parts) == 4 && parts[0] == "src" && parts[2] == "java" {
		return parts[1]
	}
	return ""
}

var buildFilePath = lazy.Regexp(`(?:^|/)(?:[^/]*pom[^/]*\.xml|gradle\.properties|(?:buildSrc|build-logic)/.*\.(?:kt|groovy|java))$|\.(?:pom|gradle|gradle\.kts|versions\.toml)$`)

// isBuildFile reports whether a file may be read as part of a build. That includes the sources of a build's own plugins.
func isBuildFile(file string) bool {
	// Nearly every file that is asked about is spared the pattern.
	if strings.HasSuffix(file, ".java") && !strings.Contains(file, "buildSrc/") && !strings.Contains(file, "build-logic/") {
		return false
	}
	return buildFilePath().MatchString(file)
}

// A repository gives the build files, and no others.
type repository struct {
	mu   sync.Mutex
	read func(path string) (string, bool)
}

func (r *repository) file(name string) (content string, found bool) {
	if !fs.ValidPath(name) || strings.ContainsAny(name, "\\:\x00\n") || !isBuildFile(name) {
		return "", false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	content, found = r.read(name)
	return content[:min(len(content), maxFileSize)], found
}

// upFrom yields a folder and those above it, up to ".".
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := dir; fs.ValidPath(dir) && yield(dir) && dir != "."; {
			dir = path.Dir(dir)
		}
	}
}

// A memo computes each key's value once. A computation must not ask for its own key.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	once, found := m.values.Load(key)
	if !found {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}
