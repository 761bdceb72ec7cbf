package buildfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

// numbered repeats a text n times, with its number for each "#".
func numbered(n int, text string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return out.String()
}

func TestWorkIsLinearInABuild(t *testing.T) {
	install(t, newHome(t), "maven g:lib:1", "")
	const (
		parent   = "<groupId>g</groupId><artifactId>top</artifactId><version>1</version>"
		library  = "<dependency><groupId>g</groupId><artifactId>lib</artifactId><version>1</version></dependency>"
		numerous = "<dependency><groupId>g</groupId><artifactId>m#</artifactId><version>${project.version}</version></dependency>"
		release  = "<properties><maven.compiler.release>17</maven.compiler.release></properties>"
		common   = "allprojects { sourceCompatibility = 17\n dependencies { implementation 'g:lib:1' } }\n"
	)
	for name, build := range map[string]func(n int) (files map[string]string, modules int){
		"Maven's modules, each managed by their parent": func(n int) (map[string]string, int) {
			files := map[string]string{"pom.xml": "<project>" + parent + release + "<modules>" + numbered(n, "<module>m#</module>") +
				"</modules><dependencyManagement><dependencies>" + library + numbered(n, numerous) + "</dependencies></dependencyManagement></project>"}
			for i := range n {
				files[fmt.Sprintf("m%d/pom.xml", i)] = fmt.Sprintf("<project><parent>%s</parent><artifactId>m%d</artifactId><dependencies>%s</dependencies></project>",
					parent, i, strings.Replace(library, "<version>1</version>", "", 1))
			}
			return files, n
		},
		"Maven's dependencies": func(n int) (map[string]string, int) {
			return map[string]string{"pom.xml": "<project>" + parent + release + "<dependencies>" + library + numbered(n, numerous) + "</dependencies></project>"}, 1
		},
		"Gradle's projects, each set up by the root": func(n int) (map[string]string, int) {
			return map[string]string{
				"settings.gradle": numbered(n, "include ':p#'\nproject(':p#').projectDir = file('m#')\n"),
				"build.gradle":    common + numbered(n, "project(':p#') { version = '#' }\n"),
			}, n
		},
		"Gradle's dependencies": func(n int) (map[string]string, int) {
			return map[string]string{"build.gradle": common + numbered(n, "ext.v# = '1'\ndependencies { api \"g:m#:$v#\" }\n")}, 1
		},
	} {
		t.Run(name, func(t *testing.T) {
			growth.Linear(t, 60, func(n int) int {
				files, count := build(n)
				return growth.Allocated(func() {
					modules := modulesOf(t, files)
					for i := range count {
						if m := modules.Of(fmt.Sprintf("m%d/src/main/java/A.java", i)); m.Release != 17 || jarNames(m) != "lib-1" {
							t.Fatalf("module %d of %d has release %d and the jars %q", i, n, m.Release, jarNames(m))
						}
					}
				})
			})
		})
	}
}
