package replay

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// sameWords is the cosine from which two comments are taken to make the same point.
const sameWords = 0.25

// A Verdict is a finding, and what reviewers and the author did there.
type Verdict struct {
	Change     string  `json:"change"`
	Path       string  `json:"path"`
	Line       int     `json:"line"`
	Code       string  `json:"code"`
	Message    string  `json:"message"`
	Confidence float64 `json:"confidence"`
	// Context is the code around the line, and Evidence the past comments that the finding cites.
	Context  string   `json:"context"`
	Evidence []string `json:"evidence"`
	// Commented says that a reviewer commented within a line of it, and Same that they used like words.
	Commented bool `json:"commented"`
	Same      bool `json:"same"`
	// Merged says that the change was; Revised, that the line was edited first.
	Merged  bool `json:"merged"`
	Revised bool `json:"revised"`
	// HasFix says that a fix was offered, and AuthorsFix that the merged code has its result.
	HasFix     bool `json:"has_fix"`
	AuthorsFix bool `json:"authors_fix"`
	// Mended says that a small edit made what the lesson asks for.
	Mended bool `json:"mended"`
	// Asked says that a comment there made the point in any words: it is the same, or it is worded as a known point is, or the edit followed it.
	Asked bool `json:"asked"`
	// Lesson is the ID of the finding's lesson, and Inputs are what the ranker weighed. A starter lesson has none.
	Lesson string             `json:"lesson,omitempty"`
	Inputs map[string]float64 `json:"inputs,omitempty"`
	// IsEcho says that an earlier file of the change had the same nit.
	IsEcho bool `json:"echo,omitempty"`
}

// A judge compares wordings by TF-IDF.
type judge struct {
	uses     map[string]float64
	comments float64
	chance   chance
	// askedAs has the compiled words of known points.
	askedAs sync.Map
}

var wordPattern = lazy.Regexp(`\pL{3,}`)

func wordsOf(prose string) []string {
	return slices.Compact(slices.Sorted(slices.Values(wordPattern().FindAllString(strings.ToLower(prose), -1))))
}

func newJudge(threads []*thread.Thread) *judge {
	j := &judge{uses: map[string]float64{}, comments: float64(len(threads)), chance: chance{}}
	for _, t := range threads {
		for _, word := range wordsOf(t.Comment) {
			j.uses[word]++
		}
	}
	return j
}

// same reports whether a message makes a comment's point. Names that it
// quotes from the code do not count, nor do words that no reviewer has used.
func (j *judge) same(message, comment, code string) bool {
	quoted := wordsOf(code)
	ours := slices.DeleteFunc(wordsOf(message), func(word string) bool {
		return j.uses[word] == 0 || slices.Contains(quoted, word) && !lex.IsKeyword(word)
	})
	theirs := wordsOf(comment)
	weigh := func(words []string) (sum float64) {
		for _, word := range words {
			sum += math.Pow(math.Log((j.comments+1)/(j.uses[word]+0.5)), 2)
		}
		return sum
	}
	shared := weigh(slices.DeleteFunc(slices.Clone(ours), func(word string) bool { return !slices.Contains(theirs, word) }))
	return shared > 0 && shared/math.Sqrt(weigh(ours)*weigh(theirs)) >= sameWords
}

// isWordedAs reports whether a comment has the words of a lesson that is a known point. The lesson may be nil.
func (j *judge) isWordedAs(l *lesson.Lesson, comment string) bool {
	if l == nil || l.AskedAs == "" {
		return false
	}
	words, isCompiled := j.askedAs.Load(l.AskedAs)
	if !isCompiled {
		words, _ = j.askedAs.LoadOrStore(l.AskedAs, regexp.MustCompile("(?i)"+l.AskedAs))
	}
	return words.(*regexp.Regexp).MatchString(comment)
}

func (j *judge) judge(c reviewed, comments []*thread.Thread, fate *fate, doc *review.Document, f review.Finding) Verdict {
	line := doc.Lines.Line(f.Span.Start)
	v := Verdict{
		Change: c.Name, Path: doc.Path, Line: line + 1, Code: strings.TrimSpace(doc.Lines.Text(line)), Message: f.Message,
		Confidence: f.Confidence, Context: doc.Lines.Range(max(line-6, 0), min(line+6, doc.Lines.Count()-1)),
		Evidence: []string{}, Merged: c.Merged, HasFix: f.Fix != nil, Lesson: f.Lesson, IsEcho: f.IsEcho,
	}
	for _, e := range f.Evidence {
		v.Evidence = append(v.Evidence, text.OneLine(e.Comment, 200))
	}
	for _, t := range comments {
		if t.Path == doc.Path && t.File == doc.File.Source && t.Offset+t.Line-1 <= v.Line && v.Line <= t.Offset+t.EndLine+1 {
			v.Commented, v.Same = true, v.Same || j.same(f.Message, t.Comment, v.Code)
			v.Asked = v.Asked || v.Same || j.isWordedAs(f.Learned, t.Comment)
		}
	}
	v.Revised = c.Merged && fate.isRevised(doc.Lines.Text(line))
	v.AuthorsFix = v.HasFix && v.Revised && fate.has(text.Apply(doc.File.Source, f.Fix))
	if f.Learned != nil {
		v.Mended = c.Merged && fate.mends(f.Learned, line)
		v.Asked = v.Asked || v.Commented && v.Mended
		if !f.Starter {
			v.Inputs = rank.Inputs(f.Learned, f.Rule, f.IsVerified)
		}
	}
	return v
}
