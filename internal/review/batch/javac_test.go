package batch

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

const caseImports = `import java.io.*;
import java.math.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.stream.*;
`

// Each archive in testdata has the lessons of a team, or none for the starter memory, and cases, which are a
// class's members on one line. Every case gets a finding, or is marked with an edit.
// A "mended" one must be fixed, and a "trap" may be.
// Whatever is fixed compiles, and its t() gives what it gave. A "changed" case ends in what t() gives once it is fixed.
func TestFixedCodeCompilesAndDoesWhatItDid(t *testing.T) {
	type fixedCase struct{ name, code, fixed, want string }
	var cases []fixedCase
	paths, dir := must(filepath.Glob("testdata/*.txtar")), t.TempDir()
	for _, path := range paths {
		archive := must(txtar.ParseFile(path))
		j := jobTaught(t, string(archive.Comment))
		for _, section := range archive.Files {
			for line := range strings.Lines(string(section.Data)) {
				code, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
				name := "C" + strconv.Itoa(len(cases))
				fixed, caution := fixCase(t, j, asClass(name, code))
				if section.Name != "trap" && fixed.Fixes == 0 {
					t.Errorf("%s: not mended (%s): %s", path, caution, code)
				}
				for side, data := range map[string][]byte{"before": fixed.Old, "after": fixed.New} {
					must(0, os.MkdirAll(filepath.Join(dir, side), 0o755))
					must(0, os.WriteFile(filepath.Join(dir, side, name+".java"), data, 0o644))
				}
				cases = append(cases, fixedCase{name, code, string(fixed.New[bytes.Index(fixed.New, []byte("public class")):]), want})
			}
		}
	}
	java := exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", "testdata/Outcomes.java", dir, strconv.Itoa(len(cases)))
	java.Stderr = t.Output()
	outcomes := strings.Split(strings.TrimSpace(string(must(java.Output()))), "\n")
	if len(cases) < 200 || len(outcomes) != 2*len(cases) {
		t.Fatalf("%d outcomes of %d cases", len(outcomes), len(cases))
	}
	for i, c := range cases {
		before, after := outcomes[i], outcomes[len(cases)+i]
		if c.want == "" && after != before || c.want != "" && (after != c.want || before == c.want) {
			t.Errorf("%s\ngave %s, and gives %s as\n%s", c.code, before, after, c.fixed)
		}
	}
}

// fixCase applies the automatic fixes to a file or, if it is marked with an edit, that one if it is automatic.
func fixCase(t *testing.T, j *Job, marked string) (_ Fixed, caution string) {
	t.Helper()
	before, after := minetest.Versions(marked)
	if head, rest, hasEdit := strings.Cut(marked, "«"); hasEdit {
		parts := strings.SplitN(rest, "»", 3)
		edit := text.Edit{Span: text.Span{Start: len(head), End: len(head) + len(parts[0])}, Text: parts[1]}
		if verdict := verify.Code(must(syntax.Parse("Case.java", before)), edit, nil, verify.Claims{FitsRelease: true}); verdict.Caution != "" {
			return Fixed{[]byte(before), []byte(before), 0}, verdict.Caution
		}
		return Fixed{[]byte(before), []byte(after), 1}, ""
	}
	source := must(j.parse(workspace.File{Path: "Case.java", Named: true}, []byte(before), nil))
	found := must(j.Engine.Check(t.Context(), source.Doc, source.Scope))
	if len(found) == 0 {
		t.Errorf("no finding in %s", strings.TrimPrefix(before, caseImports))
	}
	for _, f := range found {
		caution += f.Caution
	}
	return must(j.fix(t.Context(), source)), caution
}

// asClass writes a case as a file. In its code "Self" is the class, "¶" ends a line, and a start up to "::: " goes in the class's header.
func asClass(name, code string) string {
	header, members, hasHeader := strings.Cut(code, " ::: ")
	if !hasHeader {
		header, members = "", code
	}
	return strings.NewReplacer("Self", name, "¶", "\n").Replace(fmt.Sprintf("%spublic class Self %s {\n%s\n}\n", caseImports, header, members))
}

// jobTaught returns a job with a lesson for each line of a text, which is a comment, " | " and a marked member.
func jobTaught(t *testing.T, lessons string) *Job {
	t.Helper()
	dir, h := t.TempDir(), &minetest.History{}
	for line := range strings.Lines(lessons) {
		comment, member, _ := strings.Cut(strings.TrimSpace(line), " | ")
		for i := range 6 {
			h.Ask(t, comment, minetest.Class(strings.NewReplacer("#", strconv.Itoa(i+2), "¶", "\n").Replace(member)))
		}
	}
	if lessons != "" {
		// A known point would take the place of some, and its guards would keep the traps from being tried.
		s := h.Store(t, dir)
		learned := must(mine.Learn(t.Context(), s, mine.Options{}))
		if len(learned.Lessons) == 0 {
			t.Fatalf("nothing is learned from %s", lessons)
		}
		must(0, index.Update(t.Context(), s, progress.Discard, func() (*lesson.Collection, error) { return learned, nil }))
	}
	engine := must(review.Open(t.Context(), review.Options{Store: dir, RebuildIndex: learn.RebuildIndex, NoStarter: lessons != ""}))
	t.Cleanup(func() { engine.Close() })
	return &Job{Engine: engine, WholeFiles: true, Scope: review.Scope{MinConfidence: new(0.0)}}
}
