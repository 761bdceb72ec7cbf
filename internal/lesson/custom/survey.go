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
)

// The size of the samples, which bounds the cost.
const (
	maxFiles = 400
	maxEdits = 600
	// maxEditsOfCommit keeps a sweep from filling the sample. Evidence is counted by commit anyway.
	maxEditsOfCommit = 3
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
	byPath := map[string]*fileSamples{}
	samplesOf := func(path string) *fileSamples {
		if byPath[path] == nil {
			byPath[path] = &fileSamples{}
		}
		return byPath[path]
	}
	inEdits := make([]editReading, len(edits))
	for _, f := range files {
		samplesOf(f.Path).file = f
	}
	for i, e := range edits {
		inEdits[i].sampledEdit = e
		samplesOf(e.Path).edits = append(samplesOf(e.Path).edits, &inEdits[i])
	}

	task := reporter.Start("Counting customs", int64(len(byPath)), progress.Items)
	defer task.Done()
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for path, samples := range byPath {
		workers.Go(func() error {
			defer task.Add(1)
			return s.read(ctx, versions{r, path, map[string]*version{}}, samples)
		})
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	for _, file := range files {
		samples := byPath[file.Path]
		s.isCounted[file.Path] = samples.problem == nil
		s.noteProblem(file.Path, samples.problem)
		for c, f := range samples.sides {
			s.files[c] = append(s.files[c], f)
		}
	}
	for _, reading := range inEdits {
		s.noteProblem(reading.Path, reading.problem)
		for c, e := range reading.sides {
			s.edits[c] = append(s.edits[c], e)
		}
	}
	return s, nil
}

// fileSamples are the edits of one file that are in the sample, and the file if it is, with what they show.
type fileSamples struct {
	file    *repo.File
	sides   map[*choice]fileSides
	problem error
	edits   []*editReading
}

func (s *survey) read(ctx context.Context, vs versions, samples *fileSamples) error {
	changes := make([]change, len(samples.edits))
	for i, e := range samples.edits {
		if err := ctx.Err(); err != nil {
			return err
		}
		changes[i], e.problem = changeOf(vs, e.Edit)
	}
	if samples.file != nil && ctx.Err() == nil {
		samples.sides, samples.problem = s.readFile(vs, samples.file)
	}
	for i, e := range samples.edits {
		if e.problem == nil && ctx.Err() == nil {
			e.sides, e.problem = s.readEdit(vs, e.sampledEdit, changes[i])
			changes[i].after.file = nil // older edits have older versions
		}
	}
	return ctx.Err()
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

func (s *survey) readFile(vs versions, file *repo.File) (map[*choice]fileSides, error) {
	v := vs.of(file.Blob)
	v.isWhole = true
	f, err := vs.parse(v)
	if err != nil {
		return nil, err
	}
	found, at := map[*choice]fileSides{}, place{file.Module, facts.IsTest(f)}
	for c, sites := range s.finder.find(f, v.Lines, nil, 1) {
		first := map[string]quote{}
		for _, site := range slices.Backward(sites) {
			first[site.side] = quoteOf(v.Lines, site.line)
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
