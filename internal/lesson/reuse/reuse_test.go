package reuse_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/reuse"
	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

const (
	root = "core/src/main/java/"
	util = `package util;
import java.io.*;
import java.util.*;
public class Util {
  public static final String HEADS = "refs/heads/";
  public static final String WORD = "master", OTHER = "x";
  public static final String ONE = "two-of-these";
  public static final String TWO = "two-of-these";
  static final String HIDDEN = "package.only";
  private static final String OWN = "own.key.name";
  public static boolean isBlank(String s) { return s == null || s.trim().isEmpty(); }
  public static String key(String a, String b) { return b.concat(a).toLowerCase(Locale.ROOT); }
  public static long half(long n) { return Math.max(Math.abs(n) / 2, 1); }
  public static <T> List<T> frozen(Collection<T> all) { return Collections.unmodifiableList(new ArrayList<T>(all)); }
  public static void finish(Writer w) throws Exception { w.write("end"); w.flush(); w.close(); }
  public static void report(String s) { StringBuilder b = new StringBuilder(s); System.out.println(b.reverse()); }
  static String own() { return OWN + OWN; }
  // MEMBER
}`
	uses = `{ void use() throws Exception { Util.isBlank(Util.HEADS + Util.WORD + Util.ONE + Util.TWO); Util.key("", ""); Util.half(1); Util.frozen(null); Util.finish(null); Util.report(""); }`
)

var project = repotest.Files{
	root + "util/Util.java": util,
	root + "util/A.java":    "package util;\nclass A " + uses + " String s = Util.HIDDEN; }",
	root + "util/B.java":    "package util;\nclass B " + uses + " String s = Util.HIDDEN; }",
}

func learn(t *testing.T) (*repo.Repository, *lesson.Set) {
	t.Helper()
	r := repotest.Build(t, repotest.Commit{Files: project})
	lessons, _, err := reuse.Learn(t.Context(), r, progress.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return r, lesson.NewSet(lessons)
}

// fixed returns a file with its first finding fixed, or "" if it has none.
func fixed(t *testing.T, r *repo.Repository, lessons *lesson.Set, path, source string) string {
	t.Helper()
	f, err := syntax.Parse(path, source)
	if err != nil || len(f.Problems) > 0 {
		t.Fatal(err, source)
	}
	types.Attach(f, r.World(path))
	matches := lessons.Find(f, nil, 0)
	if len(matches) == 0 {
		return ""
	}
	return text.Apply(source, matches[0].Fix())
}

func class(name, code string) string {
	return "package app;\n\nimport java.util.*;\n\nclass " + name + " {\n  String next() { return null; }\n" +
		"  void run(String x, String y, int i, long n, java.io.Writer out) throws java.io.IOException {\n    " + code + "\n  }\n}\n"
}

func TestFixesCompile(t *testing.T) {
	r, lessons := learn(t)
	files := maps.Clone(project)
	for i, c := range [][2]string{
		{`x = "refs/heads/" + y;`, `x = Util.HEADS + y;`},
		{`switch (x) { case "refs/heads/": }`, `case Util.HEADS:`},
		{`int Util = 0; x = "refs/heads/";`, `x = util.Util.HEADS;`},
		{`if (x == null || x.trim().isEmpty()) return;`, `if (Util.isBlank(x)) return;`},
		{`x = y.concat(x).toLowerCase(Locale.ROOT);`, `x = Util.key(x, y);`},
		{`x = y.concat(next()).toLowerCase(Locale.ROOT);`, `x = Util.key(next(), y);`},
		{`n = Math.max(Math.abs(n) / 2, 1);`, `n = Util.half(n);`},
		{`StringBuilder all = new StringBuilder(x); System.out.println(all.reverse());`, `Util.report(x);`},
		{`try { out.write("end"); out.flush(); out.close(); } catch (Exception e) {}`, `try { Util.finish(out); }`},

		{`x = "master";`},
		{`x = "two-of-these";`},
		{`x = "package.only";`},
		{`x = "own.key.name";`},
		{`if (next() == null || next().trim().isEmpty()) return;`}, // it would be called once
		{`x = next().concat(x.trim()).toLowerCase(Locale.ROOT);`},  // in the other order
		{`i = Math.max(Math.abs(i) / 2, 1);`},                      // of another type
		{`out.write("end"); out.flush(); out.close();`},            // which would throw more
		{`class Math { static long abs(long n) { return n; } static long max(long a, long b) { return a; } } n = Math.max(Math.abs(n) / 2, 1);`},
		{`StringBuilder all = new StringBuilder(x); System.out.println(all.reverse()); all.append(y);`},
	} {
		name := fmt.Sprint("C", i)
		got := fixed(t, r, lessons, root+"app/"+name+".java", class(name, c[0]))
		if !strings.Contains(got, c[1]) || c[1] == "" && got != "" {
			t.Errorf("%s\nbecame\n%s", c[0], got)
		} else if got != "" {
			files[root+"app/"+name+".java"] = got
		}
	}
	own := fixed(t, r, lessons, root+"util/Util.java", strings.Replace(util, "// MEMBER", `String more() { return "own.key.name"; }`, 1))
	if files[root+"util/Util.java"] = own; !strings.Contains(own, "String more() { return OWN; }") {
		t.Fatal(own)
	}
	dir := t.TempDir()
	arguments := []string{"-J-XX:TieredStopAtLevel=1", "-d", dir}
	for path, source := range files {
		arguments = append(arguments, filepath.Join(dir, filepath.Base(path)))
		if err := os.WriteFile(arguments[len(arguments)-1], []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "javac", arguments...).CombinedOutput(); err != nil {
		t.Errorf("javac: %v\n%s", err, out)
	}
}

func TestOnlyWhatCanBeReachedIsOffered(t *testing.T) {
	r, lessons := learn(t)
	for _, code := range []string{`x = "refs/heads/";`, `if (x == null || x.trim().isEmpty()) return;`} {
		source := class("C", code)
		for _, path := range []string{"other/src/main/java/app/C.java", "core/src/test/java/app/C.java"} {
			if fixed(t, r, lessons, path, source) != "" {
				t.Errorf("%s is flagged in %s", code, path)
			}
		}
		for title, later := range map[string]string{
			"gone":    "package util;\npublic class Util {}",
			"changed": strings.NewReplacer("refs/heads/", "refs/tags/", "s.trim()", "s.strip()").Replace(util),
			"private": strings.ReplaceAll(util, "public static", "private static"),
		} {
			now := repotest.Build(t, repotest.Commit{Files: repotest.Files{root + "util/Util.java": later}})
			if fixed(t, now, lessons, root+"app/C.java", source) != "" {
				t.Errorf("%s is flagged although the member is %s", code, title)
			}
		}
	}
	if got := fixed(t, r, lessons, root+"util/Util.java", util); got != "" {
		t.Errorf("a member is offered in place of itself:\n%s", got)
	}
}

func TestAConstantThatIsMostlySpelledOutIsNotOffered(t *testing.T) {
	files := maps.Clone(project)
	files[root+"app/C.java"] = class("C", `x = "refs/heads/";`)
	lessons, _, err := reuse.Learn(t.Context(), repotest.Build(t, repotest.Commit{Files: files}), progress.Discard)
	if err != nil || len(lessons) == 0 {
		t.Fatal(lessons, err)
	}
	for _, l := range lessons {
		if l.Add == "Util.HEADS" {
			t.Error(l.Basis)
		}
	}
}

func TestNamesakesInOtherPackagesHaveTheirOwnUsers(t *testing.T) {
	files := repotest.Files{}
	for pkg, imports := range map[string][]string{"a": {"a.Keys", "a.*"}, "b": {"b.Keys", "static b.Keys.OTHER", "b.*"}} {
		files[root+pkg+"/Keys.java"] = fmt.Sprintf(`package %s;`+"\n"+`public class Keys { public static final String TAG = "tag.of.%[1]s%[1]s"; }`, pkg)
		for i, imported := range imports {
			files[fmt.Sprintf("%sapp/%s/U%d.java", root, pkg, i)] = fmt.Sprintf("package app.%s;\nimport %s;\nclass U%d { String s = Keys.TAG + Keys.TAG; }", pkg, imported, i)
		}
	}
	lessons, _, err := reuse.Learn(t.Context(), repotest.Build(t, repotest.Commit{Files: files}), progress.Discard)
	if err != nil || len(lessons) != 2 || lessons[0].Basis != "Keys.TAG is used in 3 other files" || lessons[1].Basis != "Keys.TAG is used in 2 other files" {
		t.Errorf("the lessons are %+v, %v", lessons, err)
	}
}
