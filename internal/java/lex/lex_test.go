package lex

import (
	"slices"
	"strings"
	"testing"
)

var splits = map[string]string{
	`Map<K,List<V>> größe$1=a->b::c;`:  `Map|<|K|,|List|<|V|>|>|größe$1|=|a|->|b|::|c|;`,
	`x>=0x1F_L&&y!=1.5f`:               `x|>=|0x1F_L|&&|y|!=|1.5f`,
	`"a\"//b"+'\''+'"'`:                `"a\"//b"|+|'\''|+|'"'`,
	"\"\"\"\n a\"\" \\\"\"\"\n\"\"\";": "\"\"\"\n a\"\" \\\"\"\"\n\"\"\"|;",
	"a// b\r\nc/*/ d */e":              "a|// b|c|/*/ d */|e",
	"f(\"open\ng();":                   "f|(|\"open|g|(|)|;",
	"f(\"open\\\ng();":                 "f|(|\"open\\|g|(|)|;",
	"a /* open":                        "a|/* open",
	`"\`:                               `"\`,
}

func TestTokens(t *testing.T) {
	for source, want := range splits {
		if got := strings.Join(Texts(All(source)), "|"); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
	var kinds []Kind
	for _, token := range All(`int 1 'c' /**/ +`) {
		kinds = append(kinds, token.Kind)
	}
	if !slices.Equal(kinds, []Kind{Word, Number, String, Comment, Symbol}) {
		t.Errorf("got %v", kinds)
	}
}

func TestDeclarations(t *testing.T) {
	for source, want := range map[string]string{
		`class A { void f() { if (a) { "}"; '}'; /* } */ } } }`: `class|A|{|void|f|(|)|{ if (a) { "}"; '}'; /* } */ } }|}`,
		`@A({1}) record R<T>() { R { } }`:                       `@|A|(|{|1|}|)|record|R|<|T|>|(|)|{|R|{ }|}`,
		`Object record = A.class.of(enum) { a };`:               `Object|record|=|A|.|class|.|of|(|enum|)|{ a }|;`,
		`void f() { open();`:                                    `void|f|(|)|{|unbalanced`,
		`f(;`:                                                   `f|(|;|unbalanced`,
	} {
		tokens, isBalanced := Declarations(source)
		got := Texts(tokens)
		if !isBalanced {
			got = append(got, "unbalanced")
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s gives %q", source, got)
		}
	}
}

// FuzzTokens holds that the tokens are the source, less its white space.
func FuzzTokens(f *testing.F) {
	for source := range splits {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		tokens, at := All(source), 0
		for _, token := range append(slices.Clone(tokens), Token{Start: len(source)}) {
			if token.Start < at || source[token.Start:token.End()] != token.Text ||
				strings.ContainsFunc(source[at:token.Start], func(r rune) bool { return r > ' ' }) {
				t.Fatalf("%+v does not follow offset %d", token, at)
			}
			at = token.End()
		}
		if !slices.Equal(Code(source), slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind == Comment })) {
			t.Error("Code is not All without the comments")
		}
		if !slices.Equal(slices.Collect(Each(source)), Code(source)) {
			t.Error("Each differs from Code")
		}
		declarations, isBalanced := Declarations(source)
		var spelled []string
		for _, token := range declarations {
			spelled = AppendCode(spelled, token.Text)
		}
		if want := Texts(Code(source)); isBalanced && !slices.Equal(spelled, want) {
			t.Errorf("the declarations spell %q, want %q", spelled, want)
		}
		for _, word := range slices.Concat(Parts(source), Mentions(source)) {
			if word == "" || strings.ContainsAny(word, " \n") {
				t.Errorf("%q is not a word", word)
			}
		}
	})
}

func TestParts(t *testing.T) {
	for identifier, want := range map[string]string{
		"parseHTTPHeader": "parse http header", "PARSE_HTTP_HEADER": "parse http header",
		"utf8ToÄnderung": "utf to änderung", "$x": "x", "__": "", "URL": "url",
	} {
		if got := strings.Join(Parts(identifier), " "); got != want {
			t.Errorf("%s: got %q, want %q", identifier, got, want)
		}
	}
}

func TestMentions(t *testing.T) {
	for prose, want := range map[string]string{
		"Call reader.close() and make `final int n` a MAX_SIZE": "reader close n MAX_SIZE",
		`Rename "tmp" to readLine, as readLine is clearer`:      "tmp readLine",
		"Don't use URLs or the team's API. It's null":           "",
		"See https://docs.example/someName(x)":                  "",
		"Close the file(s) first":                               "",
	} {
		if got := strings.Join(Mentions(prose), " "); got != want {
			t.Errorf("%s: got %q, want %q", prose, got, want)
		}
	}
}
