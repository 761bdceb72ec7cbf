package gerrit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
)

// A site is where a project's reviews are on the web. Its base is empty if
// that is unknown.
type site struct{ base, project string }

func (s site) link(change int, comment string) string {
	switch {
	case s.base == "":
		return ""
	case s.project == "":
		return fmt.Sprintf("%s/%d", s.base, change)
	}
	project := (&url.URL{Path: s.project}).EscapedPath()
	return fmt.Sprintf("%s/c/%s/+/%d/comment/%s/", s.base, project, change, url.PathEscape(comment))
}

var (
	gitReviewSetting = lazy.Regexp(`(?m)^[ \t]*(host|project)[ \t]*=[ \t]*(\S+)`)
	// changeLink matches a link to a change: base, project, number.
	changeLink = lazy.Regexp(`(https?://[\w.:-]+(?:/\w+)?)/c/([\w./-]+)/\+/(\d+)`)
)

// findSite takes the host and project from .gitreview. That file does not say
// under which path Gerrit is served, and many projects have none, so links in
// the newest changes to the project's own changes are the better witness.
func (n *Notes) findSite(ctx context.Context) (site, error) {
	reader := n.repo.NewReader(ctx, source.JavaFiles)
	defer reader.Close()
	data, err := reader.Object("HEAD:.gitreview")
	if err != nil && !errors.Is(err, git.ErrMissing) {
		return site{}, err
	}
	var declared site
	for _, setting := range gitReviewSetting().FindAllStringSubmatch(string(data), -1) {
		if setting[1] == "host" {
			declared.base = "https://" + setting[2]
		} else {
			declared.project = strings.TrimSuffix(setting[2], ".git")
		}
	}

	events, err := readEvents(ctx, n.repo, n.changes[max(len(n.changes)-3*batchSize, 0):])
	if err != nil {
		return site{}, err
	}
	own := map[string]bool{}
	for _, m := range n.changes {
		own[fmt.Sprint(m.number)] = true
	}
	votes := map[site]int{}
	best := declared
	for _, e := range events {
		for _, link := range changeLink().FindAllStringSubmatch(e.message, -1) {
			seen := site{link[1], link[2]}
			if declared.base != "" && !strings.HasPrefix(seen.base+"/", declared.base+"/") || !own[link[3]] {
				continue
			}
			votes[seen]++
			if votes[seen] > votes[best] || votes[seen] == votes[best] && seen.base+seen.project < best.base+best.project {
				best = seen
			}
		}
	}
	return best, nil
}
