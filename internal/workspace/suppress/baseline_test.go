package suppress

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

const attributes = ".ragrev/.gitattributes"

var version1 = []BaselineEntry{
	{"src/Cart.java", "77aa01c2d3", ""},
	{"src/Cart.java", "0f1e2d3c4b", "total"},
	{"src/my \"中文\"\n.java", "5a6b7c8d9e", "load"},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkout(t *testing.T, files map[string]string) config.Checkout {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, []byte(content), 0o644))
	}
	return config.Checkout{Root: root}
}

func TestVersion1IsReadAndWritten(t *testing.T) {
	if got := must(ReadBaseline(config.Checkout{Root: "testdata/v1"})); !slices.Equal(got, version1) {
		t.Errorf("read %q", got)
	}
	root := checkout(t, map[string]string{attributes: "dismissed merge=union\n"})
	for range 2 {
		must(0, WriteBaseline(root, []BaselineEntry{version1[2], version1[1], version1[0], version1[1]}))
	}
	if got := string(must(os.ReadFile(root.Path(BaselineFile)))); got != string(must(os.ReadFile("testdata/v1/"+BaselineFile))) {
		t.Errorf("wrote %s", got)
	}
	if got := string(must(os.ReadFile(root.Path(attributes)))); got != "baseline merge=union\ndismissed merge=union\n" {
		t.Errorf("the attributes are %q", got)
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	got, err := ReadBaseline(checkout(t, map[string]string{BaselineFile: "\ufeff\"A.java\" 1\r\n<<<<<<< ours\r\n\"B.java\"\t2\r\n"}))
	if len(got) != 2 || err == nil || !strings.HasPrefix(err.Error(), BaselineFile+":2: a merge conflict") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnotherFormatIsRefused(t *testing.T) {
	for format, want := range map[string]string{"2": "upgrade", "1,,": "no known format"} {
		got, err := ReadBaseline(checkout(t, map[string]string{BaselineFile: "# ragrev baseline, format " + format + "\n\"A.java\" 1\n"}))
		if got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestACheckoutCannotRedirectTheWrite(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	must(0, os.Symlink(elsewhere, filepath.Join(root, ".ragrev")))
	if err := WriteBaseline(config.Checkout{Root: root}, version1); err == nil || len(must(os.ReadDir(elsewhere))) > 0 {
		t.Errorf("wrote through the link: %v", err)
	}
}

func TestARenamedFileIsCoveredAndACopyIsNot(t *testing.T) {
	set := NewBaseline(checkout(t, map[string]string{"Kept.java": ""}), []BaselineEntry{{"Kept.java", "1", ""}, {"IsGone.java", "2", ""}})
	got := []bool{set.Has("Kept.java", "1"), set.Has("New.java", "2"), set.Has("New.java", "1"), set.Has("Kept.java", "3")}
	if !slices.Equal(got, []bool{true, true, false, false}) {
		t.Errorf("got %v", got)
	}
}

func FuzzBaselineEntry(f *testing.F) {
	f.Add(`"src/My \"Shop\".java" A2FCBC64C8 Shop.open (int)`)
	f.Add("`a\n")
	f.Fuzz(func(t *testing.T, line string) {
		e, ok := parseBaselineEntry(line)
		if again, isRead := parseBaselineEntry(fmt.Sprintf("%q %s %s", e.Path, e.ID, e.Member)); ok && (!isRead || again != e) {
			t.Errorf("%+v reads back as %+v", e, again)
		}
	})
}
