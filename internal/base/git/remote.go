package git

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A Login is a user's name and secret for one server.
type Login struct{ User, Password string }

// String keeps the secret out of anything that is printed.
func (l Login) String() string { return l.User + ":***" }

// A Remote is a repository on a server.
type Remote struct {
	// URL holds no password.
	URL string
	// Login is given to URL's own scheme, host and port, and to no credential
	// helper. If it is zero, git finds a login as it always does.
	Login Login
	// Stall is how long the server may send nothing.
	Stall time.Duration
}

// unprompted keeps git and its helpers from opening a window to ask for a password.
var unprompted = []string{"GIT_ASKPASS=", "GCM_INTERACTIVE=never"}

// StoredLogin returns what the user's credential helpers know for a URL, or zero.
// The repository, whose settings then count too, may be nil.
func StoredLogin(ctx context.Context, repo *Repo, address string) Login {
	args := []string{"-c", "credential.interactive=false", "credential", "fill"}
	cmd := command(ctx, args...)
	if repo != nil {
		cmd = repo.Command(ctx, args...)
	}
	if strings.ContainsAny(address, "\r\n") {
		return Login{}
	}
	cmd.Env, cmd.Stdin, cmd.WaitDelay = append(cmd.Env, unprompted...), strings.NewReader("url="+address+"\n\n"), time.Second
	out, _ := cmd.Output() // fails when no helper knows
	var login Login
	for line := range strings.Lines(string(out)) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "="); key {
		case "username":
			login.User = value
		case "password":
			login.Password = value
		}
	}
	return login
}

// Reach returns why the remote cannot be read, or nil.
func (r *Repo) Reach(ctx context.Context, remote Remote) error {
	_, err := r.talk(ctx, remote, "", "ls-remote", "--heads", "--", remote.URL, "HEAD")
	return err
}

// loginHelper answers from the environment, so that no secret is in a command line or a file.
const loginHelper = `!f() { test "$1" = get && printf 'username=%s\npassword=%s\n' "$RAGREV_GIT_USER" "$RAGREV_GIT_PASSWORD"; }; f`

var errStalled = errors.New("git: the server sent nothing")

// talk runs a command that uses the network, and returns what it printed. It ends the command when that stalls.
func (r *Repo) talk(ctx context.Context, remote Remote, input string, args ...string) (string, error) {
	// Ending git would leave its HTTP helper waiting, so that has a limit of its own.
	settings := []string{"-c", "http.lowSpeedLimit=1", "-c", fmt.Sprintf("http.lowSpeedTime=%.0f", remote.Stall.Seconds()+1)}
	env := unprompted
	if address, err := url.Parse(remote.URL); err == nil && remote.Login.Password != "" {
		settings = append(settings, "-c", "credential.helper=", "-c", "credential."+address.Scheme+"://"+address.Host+".helper="+loginHelper)
		env = slices.Concat(env, []string{"RAGREV_GIT_USER=" + remote.Login.User, "RAGREV_GIT_PASSWORD=" + remote.Login.Password})
	}
	watched, stop := context.WithCancel(ctx)
	defer stop()
	stderr := &watchdog{timer: time.AfterFunc(remote.Stall, stop), patience: remote.Stall}
	defer stderr.timer.Stop()
	cmd := r.Command(watched, append(settings, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = append(cmd.Env, env...), strings.NewReader(input), stderr, time.Second
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case cmd.ProcessState != nil && cmd.ProcessState.Success(): // an ssh that stays for reuse may keep the pipe
		return string(out), nil
	case watched.Err() != nil:
		return "", fmt.Errorf("%w for %s", errStalled, remote.Stall)
	default:
		return "", failure(err, progressLine().ReplaceAllString(stderr.text.String(), ""))
	}
}

var progressLine = lazy.Regexp(`[^\r\n]*(?:\d% |objects: \d|Total \d)[^\r\n]*[\r\n]+`)

// A watchdog keeps what git prints, and puts off its timer whenever git does.
type watchdog struct {
	timer    *time.Timer
	patience time.Duration
	text     strings.Builder
}

func (w *watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(w.patience)
	return w.text.Write(p)
}
