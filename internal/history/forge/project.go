package forge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/httpclient"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A Kind is a make of forge.
type Kind string

// The kinds.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gerrit Kind = "gerrit"
)

var kinds = []Kind{GitHub, GitLab, Gerrit}

// CheckKind returns an error for a kind that is neither known nor empty.
func CheckKind(kind Kind) error {
	if kind != "" && !slices.Contains(kinds, kind) {
		return fmt.Errorf("unknown forge %q; --forge takes github, gitlab or gerrit", kind)
	}
	return nil
}

// A Project is a repository on a forge.
type Project struct {
	Kind Kind
	// Site is the URL of the forge's front page, with no slash at its end.
	Site string
	// Path is the project's name there.
	Path string

	given address
}

// Name identifies the project, however its URL was written.
func (p Project) Name() string {
	_, site, _ := strings.Cut(p.Site, "://")
	if p.Kind == Gerrit {
		return site + "/" + p.Path
	}
	return site + "/" + strings.ToLower(p.Path)
}

// Locate finds the project that a URL names, be it of a page or for git. Unless
// the host's name or the environment tells which forge is there, it asks the
// server, without any token. A kind that is not empty settles the question.
func Locate(ctx context.Context, name string, kind Kind) (Project, error) {
	if err := CheckKind(kind); err != nil {
		return Project{}, err
	}
	a, err := parseAddress(ctx, name)
	if err != nil {
		return Project{}, err
	}
	p, ok := recognise(a, kind)
	if !ok {
		if p, err = probe(ctx, a, kind); err != nil {
			return Project{}, err
		}
	}
	p.given = a
	if p.Path = p.pathOf(a); p.Path == "" {
		return Project{}, fmt.Errorf("the URL names no project on %s; write it like %[1]s/team/project", p.Site)
	}
	return p, nil
}

// neighbour returns another project on the same site, to be reached in the same way, or nil if path names none.
func (p Project) neighbour(path string) *Project {
	isName := path != "" && p.pathOf(address{path: path, remote: path}) == path
	if !isName {
		return nil
	}
	replacePath := func(name string) string {
		if at := strings.LastIndex(name, p.Path); at >= 0 {
			return name[:at] + path + name[at+len(p.Path):]
		}
		return ""
	}
	other := p
	other.Path, other.given.path, other.given.remote = path, replacePath(p.given.path), replacePath(p.given.remote)
	return &other
}

// siteVariables name a forge's server, as its own tools and its CI do.
var siteVariables = map[Kind][]string{
	GitHub: {"GH_HOST", "GITHUB_SERVER_URL"},
	GitLab: {"GITLAB_HOST", "CI_SERVER_URL"},
	Gerrit: {"GERRIT_HOST"},
}

// siteIn returns the URL that a variable holds, or nil.
func siteIn(variable string) *url.URL {
	value := strings.TrimRight(strings.TrimSpace(os.Getenv(variable)), "/")
	if !strings.Contains(value, "://") {
		value = "https://" + value
	}
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		return u
	}
	return nil
}

func recognise(a address, kind Kind) (Project, bool) {
	p := Project{Site: a.scheme + "://" + a.host}
	switch name, google := strings.CutSuffix(a.host, ".googlesource.com"); {
	case a.host == "github.com" || strings.HasSuffix(a.host, ".ghe.com"):
		p.Kind = GitHub
	case a.host == "gitlab.com":
		p.Kind = GitLab
	case google:
		p.Kind, p.Site = Gerrit, "https://"+strings.TrimSuffix(name, "-review")+"-review.googlesource.com"
	}
	if p.Kind != "" {
		return p, kind == "" || kind == p.Kind
	}
	for _, k := range kinds {
		for _, variable := range siteVariables[k] {
			site := siteIn(variable)
			if site == nil || kind != "" && kind != k {
				continue
			}
			// An ssh URL does not tell the web site's scheme, port or path.
			isItsRemote := a.remote != "" && strings.EqualFold(site.Hostname(), a.host)
			if httpclient.Origin(site) == p.Site || isItsRemote {
				return Project{Kind: k, Site: httpclient.Origin(site) + site.EscapedPath()}, true
			}
		}
	}
	return p, false
}

// A sign is a request whose answer only one kind of forge gives, logged in or not.
type sign struct {
	path  string
	shows func(header http.Header, body string) bool
}

var signs = map[Kind]sign{
	GitHub: {"/api/v3/meta", func(header http.Header, _ string) bool {
		return header.Get("X-GitHub-Enterprise-Version")+header.Get("X-GitHub-Request-Id") != ""
	}},
	GitLab: {"/api/v4/version", func(header http.Header, body string) bool {
		return header.Get("X-Gitlab-Meta") != "" || strings.HasPrefix(body, `{"message":"401 Unauthorized"`)
	}},
	Gerrit: {"/a/config/server/version", func(header http.Header, body string) bool {
		return strings.Contains(header.Get("WWW-Authenticate"), "Gerrit") || strings.HasPrefix(body, ")]}'")
	}},
}

// probe looks for a forge at the top of a host, and where one is often put.
func probe(ctx context.Context, a address, kind Kind) (Project, error) {
	root := a.scheme + "://" + a.host
	first, _, _ := strings.Cut(a.path, "/")
	folders := []string{"", "/" + url.PathEscape(first)}
	if a.remote != "" {
		folders = []string{"", "/r", "/gerrit", "/gitlab"}
	}
	if kind == "" && a.sshPort == "29418" {
		kind = Gerrit
	}
	client := httpclient.Client{Attempts: 1} // a mistyped host should fail at once
	for _, folder := range folders {
		for _, k := range kinds {
			if kind != "" && kind != k {
				continue
			}
			found := false
			limited, cancel := context.WithTimeout(ctx, 20*time.Second)
			err := client.Do(limited, httpclient.Request{URL: root + folder + signs[k].path}, func(response *http.Response) error {
				body, _ := io.ReadAll(io.LimitReader(response.Body, 1024)) // a broken answer shows nothing
				found = signs[k].shows(response.Header, string(body))
				return nil
			})
			cancel()
			if err != nil {
				return Project{}, fmt.Errorf("cannot reach %s: %w; if the reviews are elsewhere, give the URL of the project's web page", root, err)
			}
			if found {
				return Project{Kind: k, Site: root + folder}, nil
			}
		}
	}
	if kind == "" {
		return Project{}, fmt.Errorf("%s does not answer as GitHub, GitLab or Gerrit; if it is one, say which with --forge", root)
	}
	return Project{Kind: kind, Site: root}, nil
}

var (
	gitHubPath = lazy.Regexp(`^([\w.-]+/[\w.-]+)(?:/|$)`)
	gitLabPath = lazy.Regexp(`^([\w.+-]+(?:/[\w.+-]+)+?)(?:/-(?:/|$)|$)`)
	// gerritPath matches the URLs for cloning, and those of a project's pages and changes.
	gerritPath = lazy.Regexp(`^(?:a/|c/|admin/repos/|q/project:|plugins/gitiles/)?([^"]+?)(?:/\+(?:/|$)|,\w+$|\+\w+:|$)`)
)

// pathOf returns the name of the project at an address on p's site, or "".
func (p Project) pathOf(a address) string {
	path := a.path
	if site, err := url.Parse(p.Site); err == nil && a.remote == "" {
		path = strings.TrimPrefix(strings.TrimPrefix("/"+path+"/", site.Path+"/"), "/")
		path = strings.TrimSuffix(path, "/")
	}
	if p.Kind == Gerrit && a.remote != "" {
		return path
	}
	found := map[Kind]*regexp.Regexp{GitHub: gitHubPath(), GitLab: gitLabPath(), Gerrit: gerritPath()}[p.Kind].FindStringSubmatch(path)
	if found == nil || strings.Contains("/"+found[1]+"/", "/../") {
		return ""
	}
	return found[1]
}
