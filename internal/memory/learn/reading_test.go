package learn

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/forge"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

func planOfOneFile(t *testing.T) (*Plan, Options) {
	w, err := workspace.Find(t.Context(), repotest.Dir(t, repotest.Commit{Files: repotest.Files{"A.java": "class A {}\n"}}), filepath.Join(t.TempDir(), "store"))
	st.Check(t, err)
	p, err := NewPlan(t.Context(), w, nil, SourceOptions{})
	st.Check(t, err)
	return p, inFolder(w.Store)
}

func TestALearnerThatFailsIsRunAgain(t *testing.T) {
	registered, runs, failure := learners, 0, errors.New("no luck")
	t.Cleanup(func() { learners = registered })
	learners = []learner{
		func(context.Context, *repo.Repository, progress.Reporter) ([]*lesson.Lesson, []string, error) {
			return nil, nil, failure
		},
		func(context.Context, *repo.Repository, progress.Reporter) ([]*lesson.Lesson, []string, error) {
			runs++
			return st.Reading().Lessons, nil, nil
		},
	}
	p, opts := planOfOneFile(t)
	for i, wantRuns := range []int{1, 2, 2} {
		summary, err := p.Run(t.Context(), opts)
		st.Check(t, err)
		if r := summary.Repository; runs != wantRuns || r.Lessons != 1 || strings.Contains(strings.Join(r.Notes, ""), "no luck") != (i == 0) {
			t.Errorf("after run %d, the learners ran %d times and gave %+v", i+1, runs, r)
		}
		failure = nil
	}
}

func TestWhichFailuresOfUnnamedReviewsAreErrors(t *testing.T) {
	broken := errors.New("the server went away")
	for _, c := range []struct {
		after   int
		failure error
		isError bool
	}{{0, broken, false}, {2, broken, true}, {2, &forge.NoTokenError{Err: broken}, false}} {
		p, opts := planOfOneFile(t)
		src := numbered(5)
		src.before = func(i int) error { return map[bool]error{true: c.failure}[i == c.after] }
		p.sources, p.unopened = []source.Source{src}, nil
		summary, err := p.Run(t.Context(), opts)
		if (err != nil) != c.isError || errors.Is(summary.Unread, broken) == c.isError || summary.Threads != c.after {
			t.Errorf("%T after %d threads gives %v and %+v", c.failure, c.after, err, summary)
		}
	}
}
