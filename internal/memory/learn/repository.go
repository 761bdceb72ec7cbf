package learn

import (
	"context"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/custom"
	"github.com/ragrev/ragrev-lsp/internal/lesson/migration"
	"github.com/ragrev/ragrev-lsp/internal/lesson/reuse"
)

// A learner finds one kind of lesson in a repository. A note says, in a whole sentence, what it could not learn and why.
type learner func(context.Context, *repo.Repository, progress.Reporter) (lessons []*lesson.Lesson, notes []string, err error)

// learners are run in this order.
var learners = []learner{
	custom.Learn,
	migration.Learn,
	reuse.Learn,
}
