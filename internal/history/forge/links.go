package forge

import (
	"context"
	"net/url"
	"strings"
)

// Links are the addresses at which a forge shows a commit, and a line of a file. In them
// {commit}, {path} and {line} are to be filled in. One that the forge lacks is empty.
type Links struct{ Commit, File string }

// LinksOf returns those of a remote whose host, or the environment, tells which forge it is. It asks no server.
func LinksOf(ctx context.Context, remote string) Links {
	a, err := parseAddress(ctx, remote)
	if err != nil {
		return Links{}
	}
	p, isKnown := recognise(a, "")
	if !isKnown || p.pathOf(a) == "" {
		return Links{}
	}
	project := (&url.URL{Path: "/" + p.pathOf(a)}).EscapedPath()
	switch host, isGoogle := strings.CutSuffix(p.Site, "-review.googlesource.com"); {
	case p.Kind == GitHub:
		return Links{p.Site + project + "/commit/{commit}", p.Site + project + "/blob/{commit}/{path}#L{line}"}
	case p.Kind == GitLab:
		return Links{p.Site + project + "/-/commit/{commit}", p.Site + project + "/-/blob/{commit}/{path}#L{line}"}
	case isGoogle:
		commit := host + ".googlesource.com" + project + "/+/{commit}"
		return Links{commit, commit + "/{path}#{line}"}
	}
	return Links{Commit: p.Site + "/q/{commit}"}
}
