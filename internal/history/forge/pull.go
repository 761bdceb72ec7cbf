package forge

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
)

// A Pull is the latest revision of a pull request, a merge request or a Gerrit change, as the API names it.
type Pull struct {
	// Head is its commit, and Ref the server's ref for that, also when it comes from a fork.
	Head, Ref string
	// Target is a commit of the branch that it is for, from before any merge. It
	// is empty for Gerrit, where a change is one commit.
	Target string
}

// A FetchedPull is a Pull with its commits, in a private repository that lasts until Close.
type FetchedPull struct {
	// Name is as in "pull request 7 of github.com/team/shop".
	Name string
	Repo *git.Repo
	Head string
	// Bases are what Head is compared with: none for a first commit, and two for a Gerrit change that is a merge.
	Bases []string
	Close func()
}

var pullNouns = map[Kind]string{GitHub: "pull request", GitLab: "merge request", Gerrit: "change"}

// pullPage matches the path of a pull's page on any forge. After a Gerrit change's number may come a patch set's.
var pullPage = lazy.Regexp(`^(/.+?)/(?:(?:pull|-/merge_requests)/(\d+)|\+/(\d+)(/\d[\d.]*)?)(?:/|$)`)

// ParsePull reads a pull's number, or the URL of its page. The project's URL is empty for a number.
func ParsePull(name string) (project string, number int, err error) {
	digits := strings.TrimLeft(name, "#!")
	if u, err := url.Parse(name); err == nil && IsAddress(name) {
		if found := pullPage().FindStringSubmatch(u.Path); found != nil && found[4] != "" {
			return "", 0, errors.New("only the latest patch set is reviewed; end the URL at the change's number")
		} else if found != nil {
			u.Path, u.RawPath, u.RawQuery, u.Fragment = found[1], "", "", ""
			project, digits = u.String(), found[2]+found[3]
		}
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || n == 0 {
		return "", 0, errors.New("give the number of a pull request, merge request or change, or the URL of its page") // a URL may hold a password
	}
	return project, int(n), nil
}

// FetchPull asks for a pull, and fetches its commits as a reading does. IsLost tells if there is no such pull.
func (s Source) FetchPull(ctx context.Context, number int, reporter progress.Reporter) (_ *FetchedPull, err error) {
	name := fmt.Sprintf("%s %d of %s", pullNouns[s.Kind], number, s.Name())
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", name, plain(err))
		}
	}()
	r, err := s.newRun(ctx, reporter, false)
	if err != nil {
		return nil, err
	}
	pull, err := s.PullAPI(ctx, r, number)
	if err != nil {
		return nil, err
	}
	if !git.IsID(pull.Head) || s.Kind != Gerrit && !git.IsID(pull.Target) {
		return nil, errors.New("the server does not name its commits; if it is new, try again in a moment")
	}
	var unlock func()
	if r.opts.Cache, unlock, err = claimFolder(ctx, r.opts.Cache); err != nil {
		return nil, fmt.Errorf("make a folder for its commits: %w; --store names another place", err)
	}
	fetched := &FetchedPull{Name: name, Head: pull.Head, Close: func() { r.removeTemporary(); unlock() }}
	task := reporter.Start("Fetching "+name, progress.Unknown, progress.Items)
	defer task.Done()
	if fetched.Bases, err = r.fetchPull(ctx, pull); err != nil {
		fetched.Close()
		return nil, err
	}
	fetched.Repo = r.repo
	return fetched, nil
}

// claimFolder locks the first free folder for a review below the cache, so that it waits neither for `learn` nor for another.
func claimFolder(ctx context.Context, cache string) (dir string, unlock func(), err error) {
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", nil, err
	}
	errBusy := errors.New("busy")
	for n := 1; ; n++ {
		dir = filepath.Join(cache, fmt.Sprint("review-", n))
		if unlock, err = safefile.Lock(ctx, dir+".lock", func() error { return errBusy }); !errors.Is(err, errBusy) {
			return dir, unlock, err
		}
	}
}

func (r *Run) fetchPull(ctx context.Context, pull Pull) (bases []string, err error) {
	if err := r.openCache(ctx); err != nil {
		return nil, err
	}
	commits := []string{pull.Head, pull.Target}
	if err := r.fetch(ctx, commits, map[string]string{pull.Head: pull.Ref}); err != nil {
		return nil, err
	}
	if missing, err := r.repo.Missing(ctx, commits); err != nil {
		return nil, err
	} else if len(missing) > 0 {
		return nil, fmt.Errorf("the server no longer has its commit %s, or does not give it out", missing[0])
	}
	if pull.Target == "" {
		parents, err := r.repo.Run(ctx, "", "rev-parse", pull.Head+"^@")
		return strings.Fields(string(parents)), err
	}
	base, err := r.repo.MergeBase(ctx, pull.Target, pull.Head)
	if err == nil && base == "" {
		err = errors.New("it shares no history with its target branch")
	}
	return []string{base}, err
}
