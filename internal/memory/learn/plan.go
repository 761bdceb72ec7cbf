package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/history/forge"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// A Plan is all that a run reads.
type Plan struct {
	sources []source.Source
	// repository has the code and commits to learn from. It is nil if there is none.
	repository *config.Checkout
	// isOwn says that the repository is the workspace's, and so may be written to.
	isOwn bool
	// mayLackReviews says that nobody asked for these very sources. unopened is why there are none.
	mayLackReviews bool
	unopened       error
}

// NewPlan checks the named sources, and chooses the repository. It writes to no store.
func NewPlan(ctx context.Context, w *workspace.Workspace, names []string, opts SourceOptions) (*Plan, error) {
	if err := forge.CheckKind(forge.Kind(strings.ToLower(opts.Forge))); err != nil {
		return nil, err
	}
	p := &Plan{mayLackReviews: len(names) == 0 && w.Repo != nil}
	if opts.NoReviews {
		return p, p.chooseWithoutReviews(ctx, w, names)
	}
	p.sources, p.unopened = OpenSources(ctx, w, names, opts)
	if p.unopened != nil && !p.mayLackReviews || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), p.unopened)
	}
	return p, p.chooseRepository(ctx, w, names)
}

// HasReviews reports whether there is a source of reviews to read.
func (p *Plan) HasReviews() bool { return len(p.sources) > 0 }

func (p *Plan) chooseWithoutReviews(ctx context.Context, w *workspace.Workspace, names []string) error {
	named := namedRepository(ctx, names)
	switch {
	case len(names) == 0 && w.Repo == nil:
		return errors.New("not in a git repository; run it in one, or name one")
	case len(names) == 0:
		p.use(w, w.Repo)
	case len(names) == 1 && named != nil:
		p.use(w, named)
	default:
		return fmt.Errorf("--no-reviews reads one git repository, and not %s", strings.Join(names, " and "))
	}
	return nil
}

// chooseRepository takes the one that the store is for. Reviews can be borrowed from another project, but customs and helpers cannot.
func (p *Plan) chooseRepository(ctx context.Context, w *workspace.Workspace, names []string) error {
	named := namedRepository(ctx, names)
	if w.Repo == nil {
		p.use(w, named)
		return nil
	}
	if len(names) == 0 || isInside(w.Repo.CommonDir, w.Store) {
		p.use(w, w.Repo)
		return nil
	}
	last, err := lastCommit(ctx, w.Store)
	if err != nil {
		return err
	}
	switch {
	case last != "" && hasCommit(ctx, w.Repo, last):
		p.use(w, w.Repo)
	case named != nil:
		p.use(w, named)
	case last == "" || isInside(w.Root, w.Store): // as in CI, whose shallow clone lacks the last run's commit
		p.use(w, w.Repo)
	}
	return nil
}

func (p *Plan) use(w *workspace.Workspace, repo *git.Repo) {
	switch {
	case repo == nil:
	case w.Repo != nil && repo.CommonDir == w.Repo.CommonDir:
		p.repository, p.isOwn = new(w.Checkout()), true
	default:
		p.repository = &config.Checkout{Root: cmp.Or(repo.Root, repo.GitDir), Repo: repo, Confined: true}
	}
}

// namedRepository returns the first of some sources that is a git repository, or nil.
func namedRepository(ctx context.Context, names []string) *git.Repo {
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			if repo, err := git.Open(ctx, name); err == nil {
				return repo
			}
		}
	}
	return nil
}

func isInside(dir, path string) bool {
	rel, err := filepath.Rel(dir, safefile.Resolve(path))
	return err == nil && filepath.IsLocal(rel)
}

// lastCommit returns the commit that the store in dir last read, or "".
func lastCommit(ctx context.Context, dir string) (string, error) {
	s, err := store.Open(ctx, dir)
	if errors.Is(err, store.ErrNone) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer s.Close()
	reading, err := s.OwnReading(ctx)
	if reading == nil {
		return "", err
	}
	return reading.Commit, nil
}

func hasCommit(ctx context.Context, repo *git.Repo, commit string) bool {
	// Unlike cat-file, this does not have a partial clone fetch it.
	out, err := repo.Run(ctx, commit+"\n", "rev-list", "--no-walk", "--missing=allow-any", "--ignore-missing", "--stdin")
	return err == nil && len(out) > 0
}

// excuses reports whether a run succeeds although reviews could not be read. A reading
// that broke off halfway is an error, so that it is run again, unless only a token was lacking.
func (p *Plan) excuses(failure error, added int) bool {
	_, isWriting := errors.AsType[writeError](failure)
	_, lacksToken := errors.AsType[*forge.NoTokenError](failure)
	return p.mayLackReviews && !isWriting && (added == 0 || lacksToken)
}
