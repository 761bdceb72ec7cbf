package grammar

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	sitter "github.com/smacker/go-tree-sitter"
	original "github.com/smacker/go-tree-sitter/java"
)

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// forms returns sources of one line each, in which ⏎ stands for a line break.
func forms(t testing.TB) (sources []string) {
	for line := range strings.Lines(read(t, "testdata/forms.txt")) {
		sources = append(sources, strings.ReplaceAll(line, "⏎", "\n"))
	}
	return sources
}

// parse spells out every node with its field and its place.
func parse(t *testing.T, language *sitter.Language, source string) (spelt string, hasError bool) {
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(language)
	tree, err := parser.ParseCtx(context.Background(), nil, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	cursor := sitter.NewTreeCursor(tree.RootNode())
	defer cursor.Close()
	var out strings.Builder
	for {
		n := cursor.CurrentNode()
		fmt.Fprintf(&out, "(%s:%s %d-%d", cursor.CurrentFieldName(), n.Type(), n.StartByte(), n.EndByte())
		if cursor.GoToFirstChild() {
			continue
		}
		for out.WriteString(")"); !cursor.GoToNextSibling(); out.WriteString(")") {
			if !cursor.GoToParent() {
				return out.String(), tree.RootNode().HasError()
			}
		}
	}
}

func TestEveryFormParses(t *testing.T) {
	for _, source := range forms(t) {
		if _, hasError := parse(t, sitter.NewLanguage(Language()), source); hasError {
			t.Errorf("there is an error in %s", source)
		}
	}
}

func FuzzWhatTheOriginalParsesKeepsItsTree(f *testing.F) {
	for _, source := range append(forms(f), read(f, "../../../examples/OrderService.java")) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if len(source) > 1<<13 {
			return // Recovery from errors is slow, and only javaparse bounds it.
		}
		want, hasError := parse(t, original.GetLanguage(), source)
		if hasError || takesAKeywordForAName(source, want) {
			return
		}
		if got, _ := parse(t, sitter.NewLanguage(Language()), source); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	})
}

// takesAKeywordForAName reports a tree that Java 25 does not allow. The original reads a keyword as a name where it does not expect that keyword.
func takesAKeywordForAName(source, spelt string) bool {
	for keyword, kind := range map[string]string{"final": "identifier", "interface": "identifier", "record": "type_identifier"} {
		for at := range source {
			if strings.HasPrefix(source[at:], keyword) && strings.Contains(spelt, fmt.Sprintf("%s %d-%d)", kind, at, at+len(keyword))) {
				return true
			}
		}
	}
	return false
}

func TestKeywordsThatTheOriginalTakesForNames(t *testing.T) {
	for source, want := range map[string]string{
		"class A { boolean b = o instanceof @B final; }": "ERROR",
		"@ interface class A {}":                         "ERROR",
		"class A { @ interface B {} }":                   "annotation_type_declaration",
		"@interface A { record B = null; }":              "ERROR",
	} {
		if spelt, _ := parse(t, original.GetLanguage(), source); !takesAKeywordForAName(source, spelt) {
			t.Errorf("the original reads %s as %s", source, spelt)
		}
		if spelt, _ := parse(t, sitter.NewLanguage(Language()), source); !strings.Contains(spelt, want) {
			t.Errorf("%s has no %s: %s", source, want, spelt)
		}
	}
}

func TestTheParserIsUpToDate(t *testing.T) {
	hash := sha256.Sum256([]byte(read(t, "upstream/grammar.js") + read(t, "grammar.js")))
	if first, _, _ := strings.Cut(read(t, "parser.c"), "\n"); !strings.Contains(first, fmt.Sprintf("%x", hash)) {
		t.Error("grammar.js has changed: run go generate")
	}
}
