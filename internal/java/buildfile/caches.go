package buildfile

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A name is a library's, whatever its version.
type name struct{ group, artifact string }

// coordinates name the files of one version of a library.
type coordinates struct {
	name
	version, classifier string
}

// caches are the folders where Maven and Gradle keep what they have downloaded. One that is not known is "".
type caches struct{ maven, gradle string }

var localRepositoryOption = lazy.Regexp(`-Dmaven\.repo\.local=(?:"([^"]+)"|(\S+))`)

// findCaches asks only the user's own settings: a repository has no say in where they are.
func findCaches() (c caches) {
	home, _ := os.UserHomeDir() // without one, only the environment can name a cache
	below := func(dir string, names ...string) string {
		if !filepath.IsAbs(dir) {
			return ""
		}
		return filepath.Join(dir, filepath.Join(names...))
	}
	if found := localRepositoryOption().FindStringSubmatch(os.Getenv("MAVEN_ARGS") + " " + os.Getenv("MAVEN_OPTS")); found != nil {
		c.maven = below(found[1] + found[2])
	}
	for _, settings := range []string{below(home, ".m2", "settings.xml"), below(cmp.Or(os.Getenv("MAVEN_HOME"), os.Getenv("M2_HOME")), "conf", "settings.xml")} {
		content, _ := readPlainFile(settings)
		c.maven = cmp.Or(c.maven, below(os.Expand(parseXML(content).value("localRepository"), func(property string) string {
			if property == "user.home" {
				return home
			}
			return os.Getenv(strings.TrimPrefix(property, "env."))
		})))
	}
	c.maven = cmp.Or(c.maven, below(home, ".m2", "repository"))
	c.gradle = below(cmp.Or(os.Getenv("GRADLE_USER_HOME"), below(home, ".gradle")), "caches", "modules-2", "files-2.1")
	return c
}

func readPlainFile(path string) (content string, found bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}

var plainName = lazy.Regexp(`^\w[\w.+~-]*$`)

// isPlain reports whether a part of some coordinates can only name a file in the folder that it is joined to.
func isPlain(part string) bool {
	return plainName().MatchString(part) && !strings.Contains(part, "..") && filepath.IsLocal(part)
}

// folders returns the folder of a library's versions in each cache, or "".
func (c caches) folders(n name) (inMaven, inGradle string) {
	if !isPlain(n.group) || !isPlain(n.artifact) {
		return "", ""
	}
	if groupPath := strings.ReplaceAll(n.group, ".", "/"); c.maven != "" && filepath.IsLocal(groupPath) {
		inMaven = filepath.Join(c.maven, groupPath, n.artifact)
	}
	if c.gradle != "" {
		inGradle = filepath.Join(c.gradle, n.group, n.artifact)
	}
	return inMaven, inGradle
}

// find returns the path of a library's ".jar" or ".pom", or "".
func (c caches) find(of coordinates, extension string) string {
	file := of.artifact + "-" + of.version
	if of.classifier != "" {
		file += "-" + of.classifier
	}
	if file += extension; !isPlain(of.version) || !isPlain(file) {
		return ""
	}
	inMaven, inGradle := c.folders(of.name)
	if path := filepath.Join(inMaven, of.version, file); inMaven != "" && isPlainFile(path) {
		return path
	}
	if inGradle == "" {
		return ""
	}
	hashes, _ := os.ReadDir(filepath.Join(inGradle, of.version)) // what is missing is absent
	for _, hash := range hashes {
		if path := filepath.Join(inGradle, of.version, hash.Name(), file); isPlainFile(path) {
			return path
		}
	}
	return ""
}

func isPlainFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// pin returns the version that is meant: for a dynamic one the highest in the caches, one with a jar if any has one.
func (c caches) pin(of coordinates) string {
	if !isDynamic(of.version) {
		return of.version
	}
	inMaven, inGradle := c.folders(of.name)
	versions, _ := os.ReadDir(inMaven)
	more, _ := os.ReadDir(inGradle)
	versions = append(versions, more...)
	for _, extension := range []string{".jar", ".pom"} {
		best := ""
		for _, entry := range versions {
			candidate := coordinates{of.name, entry.Name(), of.classifier}
			isHigher := best == "" || compareVersions(candidate.version, best) > 0
			if isHigher && admits(of.version, candidate.version) && c.find(candidate, extension) != "" {
				best = candidate.version
			}
		}
		if best != "" {
			return best
		}
	}
	return ""
}
