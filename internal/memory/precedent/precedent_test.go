package precedent

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

var edit = regexp.MustCompile(`(?s)«(.*?)»(.*?)»`)

func method(body string) string { return "void run() {\n" + body + "\n}" }

// asked returns a thread on the first line of a body that is marked «old»new».
func asked(comment, body string) *thread.Thread {
	marked := method(body)
	line := strings.Count(marked[:max(strings.Index(marked, "«"), 0)], "\n") + 1
	return &thread.Thread{
		Comment: comment, Code: edit.ReplaceAllString(marked, "$1"), Line: line, EndLine: line,
		Revision: &thread.Revision{Code: edit.ReplaceAllString(marked, "$2"), Changed: true},
	}
}

// train numbers threads by their positions.
func train(t testing.TB, threads ...*thread.Thread) *Model {
	t.Helper()
	m, err := Train(func(yield func(*thread.Thread, error) bool) {
		for i, one := range threads {
			if one.ID = int64(i); !yield(one, nil) {
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func matches(m *Model, member string) []Match {
	return m.Matches(member, func(int64) bool { return false })
}

func TestWhereACommentApplies(t *testing.T) {
	const trace = "«e.printStackTrace()»report(e)»;"
	for name, c := range map[string]struct {
		comment, body string
		yes           string
		no            []string
	}{
		"a call that was removed": {
			"Avoid printStackTrace.", trace, "problem.printStackTrace();", []string{"report(e);", `say("printStackTrace()");`, "// e.printStackTrace();"},
		},
		"with its argument": {
			`Use isEmpty instead of equals("").`, `if (a.«equals("")»isEmpty()») go();`, `while (name.equals("")) next();`,
			[]string{`if (name.equals("x")) go();`, "if (name.equals(other)) go();", `if (name.isEmpty() || name.equals("")) go();`},
		},
		"an else only after a jump": {
			"No need for else.", "if (a) {\nreturn;\n} «else {\ngo();\n}»\ngo();»", "if (b) {\nthrow bad;\n} else {\nstop();\n}",
			[]string{"if (b) {\ngo();\n} else {\nstop();\n}"},
		},
		"not where it is met": {
			"Should use `HashMap` with the diamond.", "m = new «HashMap<K, V>»HashMap<>»();", "", []string{"n = new HashMap<>();"},
		},
		"not as the comment spells it": {
			"You should just use new ArrayList<>", "«List<K> all = new ArrayList<K>();»»",
			"List<V> some = new ArrayList<V>();", []string{"List<V> some = new ArrayList<>();"},
		},
		"the variable that it names": {
			"Do not intern `userName`.", "key = userName«.intern()»»;", "id = userName.intern();", []string{"id = city.intern();"},
		},
		"the things that it speaks of": {
			"Avoid sleep while the socket is open.", "open(socket);\nThread.«sleep»onSpinWait»(5);", "openSocket();\nThread.sleep(7);", []string{"Thread.sleep(7);"},
		},
		"leaning on another":     {"Same as above, avoid printStackTrace.", trace, "", []string{"e.printStackTrace();"}},
		"about other places":     {"Avoid printStackTrace, like you do in load.", trace, "", []string{"e.printStackTrace();"}},
		"about its change":       {"Please revert this printStackTrace.", trace, "", []string{"e.printStackTrace();"}},
		"saying nothing":         {"not needed", trace, "", []string{"e.printStackTrace();"}},
		"about callers":          {"Should not be public.", "«public»» int size;", "", []string{"public int size;"}},
		"about what can be null": {"No need to check for null.", "if («a != null && »»b) go();", "", []string{"if (a != null && b) go();"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := train(t, asked(c.comment, c.body))
			if got := matches(m, method(c.yes)); c.yes != "" && len(got) != 1 {
				t.Errorf("%d matches in %s, of %+v", len(got), c.yes, m.Subjects)
			}
			for _, body := range c.no {
				if got := matches(m, method(body)); len(got) > 0 {
					t.Errorf("a match in %s, of %+v", body, m.Subjects)
				}
			}
		})
	}
}

func TestWhatBecameOfAThreadCounts(t *testing.T) {
	for want, change := range map[string]func(*thread.Thread){
		"1 as suggested": func(t *thread.Thread) { t.Revision, t.Suggestion = nil, new("report(e);") },
		"1 if unknown":   func(t *thread.Thread) { t.Revision = nil },
		"0 if ignored":   func(t *thread.Thread) { t.Revision = &thread.Revision{Code: t.Code} },
		"0 if declined":  func(t *thread.Thread) { t.Replies = []thread.Reply{{Outcome: thread.Declined}} },
	} {
		one := asked("Avoid printStackTrace.", "«e.printStackTrace()»report(e)»;")
		change(one)
		if got := len(matches(train(t, one), method("e.printStackTrace();"))); fmt.Sprint(got) != want[:1] {
			t.Errorf("%d matches, want %s", got, want)
		}
	}
}

func TestAPointStandsIfMadeOftenEnoughForHowCommonItsCodeIs(t *testing.T) {
	for requests, want := range map[int]int{1: 0, 6: 1} {
		var threads []*thread.Thread
		for i := range requests {
			threads = append(threads, asked("debug level", fmt.Sprintf(`log.«info»debug»("step %d");`, i)))
		}
		for i := range 20 {
			threads = append(threads, asked(fmt.Sprint("Why ", i), "x = «1»2»;\nlog.info(\"done\");"))
		}
		got := matches(train(t, threads...), method(`log.info("begun");`))
		if len(got) != want || want > 0 && got[0].Changes != requests {
			t.Errorf("after %d requests: %+v", requests, got)
		}
	}
}

// noisy returns threads on random lines, of which every tenth has a cast and draws the same request.
func noisy(n int) (threads []*thread.Thread) {
	dice := rand.New(rand.NewPCG(1, 2))
	word := func() string { return string([]byte{'q', 'a' + byte(dice.IntN(26)), 'a' + byte(dice.IntN(26)), 'z'}) }
	for i := range n {
		comment, cast := word()+" "+word()+" "+word(), ""
		if i%10 == 0 {
			comment, cast = "needless cast", "(long) "
		}
		threads = append(threads, asked(comment, fmt.Sprintf("«»»%s = %s%s(%s);", word(), cast, word(), word())))
	}
	return threads
}

func TestTrainingPutsCodeThatDrawsOneRequestClose(t *testing.T) {
	threads := noisy(300)
	m := train(t, threads...)
	// The query has all the names of thread 1, and of thread 0 only the cast.
	hits := m.Search(strings.Replace(threads[1].Code, "= ", "= (long) ", 1), 8)
	casts := slices.DeleteFunc(slices.Clone(hits), func(h Hit) bool { return h.ID%10 != 0 })
	if len(hits) != 8 || len(casts) != 1 || hits[0] != casts[0] {
		t.Fatalf("the hits are %v", hits)
	}
	if byNames := slices.IndexFunc(hits, func(h Hit) bool { return h.ID == 1 }); byNames >= 0 && hits[byNames].Similarity >= hits[0].Similarity {
		t.Errorf("names count for more than the cast: %v", hits)
	}
}

func TestRepeatsWithinAChangeAreNoAgreement(t *testing.T) {
	threads := noisy(50)
	for i, one := range threads {
		one.Change = fmt.Sprint(i / 25)
	}
	if peers := train(t, threads...).Threads[0].Peers; peers != 1 {
		t.Errorf("a point made in two changes has %d peers", peers)
	}
}

func TestAModelIsTheSameEachTimeAndWhenReadBack(t *testing.T) {
	threads := append(noisy(2*maxPostings), asked("Avoid printStackTrace.", "«e.printStackTrace()»report(e)»;"))
	m := train(t, threads...)
	first, err := m.Encode()
	if second, _ := train(t, threads...).Encode(); err != nil || !bytes.Equal(first, second) {
		t.Fatalf("two trainings differ: %v", err)
	}
	if slices.ContainsFunc(m.Features, func(f feature) bool { return len(f.Postings) > maxPostings }) {
		t.Error("a feature's postings are not bounded")
	}
	back, err := Decode(first)
	member := method("n = (long) size(e);\ne.printStackTrace();")
	if err != nil || len(matches(back, member)) != 1 || !reflect.DeepEqual(back.Search(member, 8), m.Search(member, 8)) {
		t.Errorf("the model changes when it is read back: %v", err)
	}
}

// FuzzThread holds that any thread can be learned, and that what is found lies within the member.
func FuzzThread(f *testing.F) {
	f.Add("Avoid printStackTrace.", "e.printStackTrace();", "report(e);", "e", 1, 1)
	f.Add("no else here", "} else", "", "else", 1, 1)
	f.Add("drop final", "/* a\n b */ final", "/*", "", 2, 9)
	f.Add("use a constant here please", "f(\n42\r\n)", "f(N)", "42", 7, 3)
	f.Add("", "", "", "", 0, 0)
	f.Fuzz(func(t *testing.T, comment, before, after, selection string, line, endLine int) {
		lines := strings.Count(before, "\n") + 1
		line = min(max(line, 0), lines)
		revised := &thread.Thread{
			Comment: comment, Code: before, Selection: selection, Line: line, EndLine: min(max(endLine, line), lines),
			Revision: &thread.Revision{Code: after, Changed: true},
		}
		suggested := *revised
		suggested.Suggestion = &after
		data, err := train(t, revised, &suggested).Encode()
		m, readErr := Decode(data)
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		for _, member := range []string{before, after, before + before} {
			for _, match := range matches(m, member) {
				if s := match.Span; s.Start < 0 || s.Start >= s.End || s.End > len(member) {
					t.Errorf("%v in %q", s, member)
				}
			}
			for _, hit := range m.Search(member, 2) {
				if !(0 < hit.Similarity && hit.Similarity <= 1) {
					t.Errorf("%v for %q", hit, member)
				}
			}
		}
	})
}

func FuzzStemFinder(f *testing.F) {
	f.Add("void parseHTTPHeaders(String UNPARSED_head) { /* parsing the heads */ }", "parse header http unparsed head string ring the void")
	f.Add("int größeOfLists, İtems;", "größe list items")
	f.Add("classes\xffclass", "class")
	f.Fuzz(func(t *testing.T, code, prose string) {
		all, has := stems(code), stemFinder(code)
		for _, word := range slices.Concat(all, stems(prose)) {
			if has(word) != slices.Contains(all, word) {
				t.Errorf("%q is found in %q: %v", word, code, has(word))
			}
		}
	})
}
