package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A server names one refused commit a session, so each costs a session. The
// asking ends after freeRefusals, and refusalsPerCommit more for each commit that
// the server did have. Hashes are asked for in order, which is a random sample.
const freeRefusals, refusalsPerCommit = 8, 3

var (
	// refusal matches how git, JGit and the forges say that they have no such commit.
	refusal = lazy.Regexp(`(?:not our ref|couldn't find remote ref|request for unadvertised object|no such remote ref) (\w+)|want (\w+) not valid`)
	// exhausted matches the failures that asking for less would only hide.
	exhausted = lazy.Regexp(`No space left|quota exceeded|(?:error:|HTTP) 429`)
	// plainRef matches the refs that forges keep for changes.
	plainRef = lazy.Regexp(`^refs(?:/[\w-]+)+$`)
)

// Fetch gets commits, keeps them under refs/fetched, and returns those that the
// server does not give. A server need not give out a commit by its hash, so refs
// has the server's ref for each commit that had one. It may have been deleted.
func (r *Repo) Fetch(ctx context.Context, remote Remote, commits []string, refs map[string]string) (leftOut []string, err error) {
	f := fetcher{repo: r, remote: remote, refs: refs}
	commits = slices.Compact(slices.Sorted(slices.Values(commits)))
	err = f.byRefThenHash(ctx, commits, commits, f.fetchAll)
	if !mayBeRefusal(ctx, err) {
		return nil, err
	}
	// The branches and the other refs may lead to what was refused, and a server
	// that checks reachability may blame any commit that is not a tip. The branches
	// are also the bulk of the data, so a failure after them is not one of size.
	if err := f.fetchBranches(ctx); err != nil {
		return nil, err
	}
	if err := f.byRefThenHash(ctx, slices.Collect(maps.Keys(refs)), commits, f.fetchAvailable); err != nil {
		return nil, err
	}
	return r.Missing(ctx, commits)
}

func mayBeRefusal(ctx context.Context, err error) bool {
	if err == nil || ctx.Err() != nil {
		return false
	}
	return !errors.Is(err, errStalled) && !exhausted().MatchString(err.Error())
}

type fetcher struct {
	repo   *Repo
	remote Remote
	refs   map[string]string
}

// byRefThenHash gives fetch the refs of the missing tips, and then the commits that are still missing.
func (f fetcher) byRefThenHash(ctx context.Context, tips, commits []string, fetch func(context.Context, []string) error) error {
	missing, err := f.repo.Missing(ctx, tips)
	if err != nil {
		return err
	}
	var patterns []string
	for _, tip := range missing {
		if plainRef().MatchString(f.refs[tip]) {
			// A name that the server lacks would fail the whole fetch; a pattern just matches nothing.
			patterns = append(patterns, f.refs[tip]+"*")
		}
	}
	slices.Sort(patterns)
	if err := fetch(ctx, slices.Compact(patterns)); err != nil {
		return err
	}
	missing, err = f.repo.Missing(ctx, commits)
	if err != nil {
		return err
	}
	return fetch(ctx, missing)
}

// fetchAll takes one session, which fails if any of the hashes or patterns does.
func (f fetcher) fetchAll(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var specs strings.Builder
	for _, name := range names {
		fmt.Fprintf(&specs, "+%s:refs/fetched/%s\n", name, strings.TrimPrefix(name, "refs/"))
	}
	_, err := f.repo.talk(ctx, f.remote, specs.String(), "-c", "fetch.unpackLimit=1", "-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false",
		"fetch", "--progress", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--stdin", "--", f.remote.URL)
	return err
}

// fetchBranches asks for them by hash, since their names may clash on this file system or with an earlier run's.
func (f fetcher) fetchBranches(ctx context.Context) error {
	listing, err := f.repo.talk(ctx, f.remote, "", "ls-remote", "--heads", "--", f.remote.URL)
	if err != nil {
		return err
	}
	missing, err := f.repo.Missing(ctx, strings.Fields(listing))
	if err != nil {
		return err
	}
	return f.fetchAll(ctx, missing)
}

// fetchAvailable leaves out what the server refuses. If it does not say which that is, halving the group finds it.
func (f fetcher) fetchAvailable(ctx context.Context, pending []string) error {
	size, fetched, refusals := len(pending), 0, 0
	for len(pending) > 0 {
		group := pending[:min(size, len(pending))]
		refused, err := f.tryGroup(ctx, group)
		switch {
		case len(refused) > 0:
			isRefused := func(name string) bool { return slices.Contains(refused, name) }
			accepted := slices.IndexFunc(group, isRefused) // a server stops at the first that it refuses
			pending = slices.DeleteFunc(pending, isRefused)
			refusals++
			if refusals >= freeRefusals+refusalsPerCommit*(fetched+accepted) {
				pending = pending[:accepted]
			}
		case err == nil:
			pending, fetched, size = pending[len(group):], fetched+len(group), 2*len(group)
		case len(group) > 1 && mayBeRefusal(ctx, err):
			size = len(group) / 2
		default:
			return err
		}
	}
	return nil
}

// tryGroup fetches a group, or returns those in it that are known to be refused, or else why it failed.
func (f fetcher) tryGroup(ctx context.Context, group []string) (refused []string, err error) {
	err = f.fetchAll(ctx, group)
	if !mayBeRefusal(ctx, err) {
		return nil, err
	}
	for _, match := range refusal().FindAllStringSubmatch(err.Error(), -1) {
		if name := match[1] + match[2]; slices.Contains(group, name) {
			refused = append(refused, name)
		}
	}
	if len(refused) > 0 {
		return refused, nil
	}
	if len(group) > 1 {
		return nil, err
	}
	// What is skipped is not asked for again, so an outage must not pass for a refusal.
	if err := f.checkServer(ctx); err != nil {
		return nil, err
	}
	err = f.fetchAll(ctx, group)
	if mayBeRefusal(ctx, err) {
		return group, nil
	}
	return nil, err
}

// checkServer fails unless the server sends data now. It asks for the least there is: one commit, without its files.
func (f fetcher) checkServer(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "ragrev-probe-")
	if err != nil {
		return err
	}
	_, err = f.repo.talk(ctx, f.remote, "", "clone", "--progress", "--bare", "--template=", "--depth=1", "--filter=tree:0", "--", f.remote.URL, dir)
	return errors.Join(err, os.RemoveAll(dir))
}
