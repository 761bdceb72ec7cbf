package custom

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// The size of the samples, which bounds the cost.
const (
	maxFiles = 400
	maxEdits = 600
	// maxEditsOfCommit keeps a sweep from filling the sample. Evidence is counted by commit anyway.
	maxEditsOfCommit = 3
	// maxBytes leaves out a file that would cost as much as a hundred others.
	maxBytes = 300 << 10
)

const (
	halfLife = 2 * 365 * 24 * time.Hour
	// minWeight is that of a file that has not changed for a long time. It is still there to be copied.
	minWeight = 0.2
)

// A survey is what samples of the files and of the commits show of each choice.
type survey struct {
	repository *repo.Repository
	finder     *siteFinder
	// now is the date of the newest commit.
	now     time.Time
	modules []string

	files map[*choice][]fileSides
	// edits are newest first.
	edits map[*choice][]editSides
	// isCounted has the paths of the sample's files.
	isCounted map[string]bool

	unparsed      int
	firstUnparsed string
}

// A place is where a file is, as far as its customs may depend on that.
type place struct {
	module string
	isTest bool
}

// fileSides are the sides that a file takes on one choice.
type fileSides struct {
	*repo.File
	place
	weight float64
	// first has the first line of each side.
	first map[string]quote
}

// A quote is a line, whose number counts from 1.
type quote struct {
	line int
	code string
}

// keeps reports whether a file takes one side and no other.
func (f fileSides) keeps(side string) bool {
	_, has := f.first[side]
	return has && len(f.first) == 1
}

var errTooLarge = errors.New("it is over 300 KiB")

func surveyOf(ctx context.Context, r *repo.Repository, all []*choice, reporter progress.Reporter) (*survey, error) {
	s := &survey{repository: r, finder: newSiteFinder(all), files: map[*choice][]fileSides{}, edits: map[*choice][]editSides{}, isCounted: map[string]bool{}}
	for _, c := range r.Commits {
		if c.Date.After(s.now) {
			s.now = c.Date
		}
	}
	for _, f := range r.Files {
		s.modules = append(s.modules, f.Module)
	}
	slices.Sort(s.modules)
	s.modules = slices.Compact(s.modules)
	files, edits := sampleFiles(r.Files), sampleEdits(r)
	task := reporter.Start("Counting customs", int64(len(files)+len(edits)), progress.Items)
	defer task.Done()

	inFiles, inEdits := make([]map[*choice]fileSides, len(files)), make([]map[*choice]editSides, len(edits))
	problems := make([]error, len(files)+len(edits))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range problems {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if j := i - len(files); j < 0 {
				inFiles[i], problems[i] = s.readFile(files[i])
			} else {
				inEdits[j], problems[i] = s.readEdit(edits[j])
			}
			task.Add(1)
			return nil
		})
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	for i, sides := range inFiles {
		s.isCounted[files[i].Path] = problems[i] == nil
		s.noteProblem(files[i].Path, problems[i])
		for c, f := range sides {
			s.files[c] = append(s.files[c], f)
		}
	}
	for i, sides := range inEdits {
		s.noteProblem(edits[i].Path, problems[len(files)+i])
		for c, e := range sides {
			s.edits[c] = append(s.edits[c], e)
		}
	}
	return s, nil
}

func (s *survey) noteProblem(path string, err error) {
	if err != nil && !errors.Is(err, repo.ErrUnreadable) { // the repository tells of those
		s.unparsed, s.firstUnparsed = s.unparsed+1, cmp.Or(s.firstUnparsed, path+": "+err.Error())
	}
}

// sampleFiles takes the files that changed last, and as many again from each module's main code and tests in turn.
func sampleFiles(files []repo.File) []*repo.File {
	sample := make([]*repo.File, len(files))
	for i := range files {
		sample[i] = &files[i]
	}
	slices.SortFunc(sample, func(a, b *repo.File) int {
		return cmp.Or(b.Changed.Compare(a.Changed), strings.Compare(a.Path, b.Path))
	})
	if len(sample) <= maxFiles {
		return sample
	}
	taken, turn := map[place]int{}, map[*repo.File]int{}
	for _, f := range sample {
		at := place{f.Module, strings.Contains(strings.ToLower(f.Path), "test")} // a guess will do to spread the sample
		turn[f] = taken[at]
		taken[at]++
	}
	slices.SortStableFunc(sample[maxFiles/2:], func(a, b *repo.File) int { return turn[a] - turn[b] })
	return sample[:maxFiles]
}

func (s *survey) weightAt(date time.Time) float64 {
	return math.Exp2(-float64(max(s.now.Sub(date), 0)) / float64(halfLife))
}

// text returns a blob's lines. No blob has none.
func (s *survey) text(blob string) (*text.Lines, error) {
	source, err := s.repository.Text(blob)
	if len(source) > maxBytes {
		return nil, errTooLarge
	}
	return text.NewLines(source), err
}

func (s *survey) parse(path string, lines *text.Lines, spans []text.Span) (*syntax.File, error) {
	f, err := syntax.Parse(path, lines.Content(), spans...)
	if err == nil {
		types.Attach(f, s.repository.World(path))
	}
	return f, err
}

func (s *survey) readFile(file *repo.File) (map[*choice]fileSides, error) {
	lines, err := s.text(file.Blob)
	if err != nil {
		return nil, err
	}
	f, err := s.parse(file.Path, lines, nil)
	if err != nil {
		return nil, err
	}
	found, at := map[*choice]fileSides{}, place{file.Module, facts.IsTest(f)}
	for c, sites := range s.finder.find(f, lines, nil, 1) {
		first := map[string]quote{}
		for _, site := range slices.Backward(sites) {
			first[site.side] = quoteOf(lines, site.line)
		}
		found[c] = fileSides{file, at, max(s.weightAt(file.Changed), minWeight), first}
	}
	return found, nil
}

// maxQuote is the most bytes of a line that are kept as an example.
const maxQuote = 200

func quoteOf(lines *text.Lines, line int) quote {
	code := lines.Text(line)
	return quote{line + 1, strings.Clone(strings.ToValidUTF8(code[:min(len(code), maxQuote)], ""))}
}
