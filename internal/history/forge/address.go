// Package forge owns what the sources on servers share: telling a project from
// its URL, tokens, patient HTTP, the private copy of the code, and reading
// changes in a way that can be resumed. It knows no forge's API.
package forge

import (
	"context"
	"errors"
	"net/url"
	"os/exec"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/httpclient"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// An address is a project's URL, taken apart.
type address struct {
	// scheme is that of the web site, and host its host and port.
	scheme, host string
	// path has no slash at either end, and no ".git".
	path string
	// remote is set for an address that is only git's: ssh or git.
	remote, sshPort string
	login           git.Login
}

// scpLike matches git's short form for ssh. One letter before the colon is a Windows drive.
var scpLike = lazy.Regexp(`^((?:\w[\w.+-]*@)?\w[\w.-]+):/?([^/\\:].*)$`)

var gitSchemes = []string{"ssh", "git+ssh", "ssh+git", "git"}

// IsAddress reports whether name is written as the URL of a project, for the web or for git.
func IsAddress(name string) bool {
	if scheme, _, ok := strings.Cut(strings.ToLower(name), "://"); ok {
		return scheme == "https" || scheme == "http" || slices.Contains(gitSchemes, scheme)
	}
	return scpLike().MatchString(name)
}

func parseAddress(ctx context.Context, name string) (address, error) {
	full, short := name, !strings.Contains(name, "://")
	if parts := scpLike().FindStringSubmatch(name); parts != nil && short {
		full = "ssh://" + parts[1] + "/" + parts[2]
	}
	u, err := url.Parse(full)
	if err != nil || !IsAddress(name) || u.Hostname() == "" || u.Hostname()[0] == '-' {
		// The name may hold a password, and so may the error.
		return address{}, errors.New("not the URL of a project; write it like https://host/team/project")
	}
	a := address{scheme: u.Scheme, host: httpclient.Host(u), path: strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")}
	password, hasPassword := u.User.Password()
	switch {
	case slices.Contains(gitSchemes, u.Scheme):
		if hasPassword {
			u.User = url.User(u.User.Username())
		}
		if a.remote = u.String(); short {
			a.remote = name
		}
		a.scheme, a.host, a.sshPort = "https", unalias(ctx, strings.ToLower(u.Hostname())), u.Port()
	case hasPassword:
		a.login = git.Login{User: u.User.Username(), Password: password}
	case tokenLike().MatchString(u.User.Username()):
		a.login = git.Login{User: "token", Password: u.User.Username()}
	}
	if host, ok := otherNames[a.host]; ok {
		a.host = host
	}
	if a.host == "github.com" || a.host == "gitlab.com" {
		a.scheme = "https"
	}
	return a, nil
}

// tokenLike matches a GitHub token, which may stand in a URL as the user.
var tokenLike = lazy.Regexp(`^(?:gh[pousr]_|github_pat_)\w+$`)

var otherNames = map[string]string{
	"www.github.com": "github.com", "ssh.github.com": "github.com",
	"www.gitlab.com": "gitlab.com", "altssh.gitlab.com": "gitlab.com",
}

// unalias returns the host behind a name in the user's ssh settings, such as
// "work" or "github.com-work". `ssh -G` only prints settings.
func unalias(ctx context.Context, host string) string {
	if dot := strings.LastIndexByte(host, '.'); dot >= 0 && !strings.ContainsAny(host[dot:], "-_") {
		return host
	}
	out, _ := exec.CommandContext(ctx, "ssh", "-G", "--", host).Output() // without ssh there are no aliases
	for line := range strings.Lines(string(out)) {
		if name, ok := strings.CutPrefix(line, "hostname "); ok {
			return strings.ToLower(strings.TrimSpace(name))
		}
	}
	return host
}
