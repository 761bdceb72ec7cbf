// Package starter holds the starter memory: model-written examples of widely
// accepted Java review points. It is data, which the same engine applies as a
// team's lessons. It also holds a catalogue of common requests, which are off until
// a team makes them. points/README.md has the format of both.
package starter

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/txtar"

	_ "embed"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// Name is the source of every starter thread.
const Name = "starter"

//go:embed points/*.txtar
var points embed.FS

// Threads returns the commented examples, whose IDs are their positions. The caller must not change them.
var Threads = sync.OnceValue(func() []*thread.Thread { return readAll(examples()) })

// Thread returns one of Threads, and reads no other.
func Thread(id int64) *thread.Thread { return examples()[id]() }

var examples = sync.OnceValue(func() []func() *thread.Thread { return examplesOf(pointsIn(points, "points")) })

func readAll(examples []func() *thread.Thread) (threads []*thread.Thread) {
	for _, read := range examples {
		threads = append(threads, read())
	}
	return threads
}

func examplesOf(points iter.Seq2[string, *txtar.Archive]) (examples []func() *thread.Thread) {
	for point, archive := range points {
		for i, example := range archive.Files {
			if example.Name != "fix" { // the other sections only test the lessons
				continue
			}
			id := int64(len(examples))
			examples = append(examples, sync.OnceValue(func() *thread.Thread {
				t, err := parseExample(fmt.Sprintf("%s/%d", point, i+1), string(example.Data))
				if err != nil {
					panic(fmt.Sprintf("%s, example %d: %v", point, i+1, err)) // any test finds this
				}
				t.ID = id
				return t
			}))
		}
	}
	return examples
}

// pointsIn yields the points of a folder by name.
func pointsIn(files fs.FS, folder string) iter.Seq2[string, *txtar.Archive] {
	return func(yield func(string, *txtar.Archive) bool) {
		names, _ := fs.Glob(files, folder+"/*.txtar") // the pattern is valid
		for _, name := range names {
			data, _ := fs.ReadFile(files, name) // it was just listed
			if !yield(strings.TrimSuffix(path.Base(name), ".txtar"), txtar.Parse(data)) {
				return
			}
		}
	}
}

// parseExample reads a "fix", which is a comment and a difference.
func parseExample(key, body string) (*thread.Thread, error) {
	var comment, before, after []string
	first, last, cut := 0, 0, ""
	for line := range strings.Lines(body) {
		mark, rest := line[0], strings.TrimSuffix(line[1:], "\n")
		switch mark {
		case '>':
			comment = append(comment, strings.TrimSpace(rest))
		case '-', '!':
			before = append(before, rest)
			if first == 0 || last == len(before)-1 {
				first, last = cmp.Or(first, len(before)), len(before)
			}
			if mark == '!' {
				after = append(after, rest)
			}
		case '+':
			after = append(after, rest)
		case '\\':
			cut = "\n"
		case ' ', '\n':
			before, after = append(before, rest), append(after, rest)
		default:
			return nil, fmt.Errorf("a line starts with %q", mark)
		}
	}
	if first == 0 || comment == nil {
		return nil, errors.New("it needs a comment and a marked line")
	}
	t := &thread.Thread{Key: thread.NewKey(Name, key), Source: Name, Change: key, Comment: strings.Join(comment, " ")}
	reviewed, shift := inClass(before)
	merged, _ := inClass(after)
	return t, source.NewReviewedFile(strings.TrimSuffix(reviewed, cut), &merged).Attach(t, first+shift, last+shift)
}

var typeHeader = lazy.Regexp(`^(public )?(final )?(class|interface|enum) `)

// inClass puts an example that has only members into a class, after its imports.
// It returns the number of lines that this puts before the members.
func inClass(lines []string) (file string, shift int) {
	body := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "import ") })
	if slices.ContainsFunc(lines, func(line string) bool { return typeHeader().MatchString(line) }) {
		return strings.Join(lines, "\n") + "\n", 0
	}
	if body < 0 {
		body = len(lines)
	}
	return strings.Join(slices.Concat(lines[:body], []string{"class Example {"}, lines[body:], []string{"}\n"}), "\n"), 1
}

//go:generate go test -run TestLessonsAreCurrent -update

// What mining the examples gives is kept, so that a review needs neither the miner nor its time.
var (
	//go:embed lessons.json
	learned []byte
	//go:embed catalogue.json
	learnedCatalogue []byte
)

// Lessons returns what is learned from the starter memory. The caller must not change it.
var Lessons = sync.OnceValue(func() *lesson.Collection { return decode(learned) })

// Catalogue returns the lessons of common requests that hold only for a team that makes them. Some are
// matters of taste, and oppose each other. Their rules have no threads. The caller must not change it.
var Catalogue = sync.OnceValue(func() *lesson.Collection { return decode(learnedCatalogue) })

func decode(data []byte) *lesson.Collection {
	var result lesson.Collection
	if err := json.Unmarshal(data, &result); err != nil {
		panic(err) // any test finds this
	}
	return &result
}

// Known returns the lessons that a team need only ask for: the starter memory's and the catalogue's.
func Known() []*lesson.Lesson { return slices.Concat(Lessons().Lessons, Catalogue().Lessons) }
