package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

// teamCmd is `team`: it makes the current folder a repository on the branch
// main, which has learned testdata/reviews.jsonl. That teaches two lessons with
// fixes: equals for `return s == "x"`, and a charset, with its import, for
// `return s.getBytes()`.
func teamCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: team")
	}
	reviews, err := filepath.Abs(filepath.Join("testdata", "reviews.jsonl"))
	ts.Check(err)
	settings := filepath.Join(ts.Getenv("WORK"), ".gitconfig")
	ts.Check(os.WriteFile(settings, []byte("[user]\nname = Ana\nemail = ana@example.com\n[maintenance]\nauto = false\n"), 0o644))
	ts.Setenv("GIT_CONFIG_GLOBAL", settings)
	ts.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	ts.Setenv("STORE", ts.MkAbs(filepath.Join(".git", "ragrev")))
	ts.Check(ts.Exec("git", "init", "--quiet", "--initial-branch=main"))
	ts.Check(ts.Exec("ragrev-lsp", "learn", "--no-embed", reviews))
}

// javaCmd is `java FILE METHOD...`: it writes a class with three lines to a
// method, from line 2. One whose name starts with "bad" has a finding, on its second line.
func javaCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: java FILE METHOD...")
	}
	var code strings.Builder
	for _, name := range args[1:] {
		test := strconv.Quote(name) + ".equals(s)"
		if strings.HasPrefix(name, "bad") {
			test = "s == " + strconv.Quote(name)
		}
		code.WriteString("  boolean " + name + "(String s) {\n    return " + test + ";\n  }\n")
	}
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte("class Sample {\n"+code.String()+"}\n"), 0o644))
}

// forms are ways in which a file gets saved.
var forms = map[string]func(string) string{
	"crlf":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"cr":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"tabs":     func(s string) string { return strings.ReplaceAll(s, "  ", "\t") },
	"bom":      func(s string) string { return "\ufeff" + s },
	"unended":  func(s string) string { return strings.TrimSuffix(s, "\n") },
	"latin1":   func(s string) string { return strings.ReplaceAll(s, "é", "\xe9") },
	"utf16le":  func(s string) string { return inUTF16(s, binary.LittleEndian) },
	"utf16be":  func(s string) string { return inUTF16(s, binary.BigEndian) },
	"binary":   func(s string) string { return "\xca\xfe\xba\xbe\x00\x00" + s },
	"oversize": func(s string) string { return s + strings.Repeat("// padding\n", 400_000) },
}

func inUTF16(s string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// saveCmd is `save FORM FROM TO`: it copies a file in one of the forms.
func saveCmd(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 || forms[args[0]] == nil {
		ts.Fatalf("usage: save FORM FROM TO")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(forms[args[0]](ts.ReadFile(args[1]))), 0o644))
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Example == "" && cmd.Runnable() {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			if words := strings.Fields(line); len(words) > 0 && words[0] == "ragrev-lsp" {
				found, args, err := newRoot().Find(words[1:])
				if err == nil {
					err = found.ParseFlags(args)
				}
				if err != nil {
					t.Errorf("%s: %v", strings.TrimSpace(line), err)
				}
			}
		}
		for _, sub := range cmd.Commands() {
			if !sub.Hidden && cmd.Name() != "completion" { // each shell's help is its instructions
				visit(sub)
			}
		}
	}
	visit(newRoot())
}
