package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
)

const (
	hookBegin = "# >>> ragrev-lsp: `ragrev-lsp hook uninstall` removes these lines\n"
	hookEnd   = "# <<< ragrev-lsp\n"
	shebang   = "#!/bin/sh\n"

	// A hook that lines cannot be added to is renamed with this suffix, and run by chain.
	movedSuffix = ".before-ragrev"
	chain       = `[ ! -x "$0` + movedSuffix + `" ] || exec "$0` + movedSuffix + `" "$@"` + "\n"
)

var (
	shellLine = lazy.Regexp(`^#![^\r\n]*[/ ](?:ba|da|k|z)?sh(?: [^\r\n]*)?\n`)
	// preamble includes the line by which husky 5 to 8 run the script again from its top.
	preamble  = lazy.Regexp(`^(?:#!.*\n)?(?:\s*\. .*/_/husky\.sh"?\r?\n)?`)
	hookBlock = lazy.Regexp(`(?ms)^# >>> ragrev-lsp.*?^# <<< ragrev-lsp\r?\n?`)
	plainWord = lazy.Regexp(`^[\w./-]+$`)
)

// A Hook is a repository's pre-commit hook, which need not exist. A command can be
// added to it and taken out again, leaving whatever else it does.
type Hook struct {
	Path string
	// Shared says that it is outside the git directory, where other people or repositories may use it.
	Shared bool
	// Manager names the program that generates the hook which git runs, if one does. Path is then a script that it calls.
	Manager string
	// Config is set if the manager calls no script, but only the commands in this file.
	Config string

	// generated is the manager's hook, to which release 0.1.0 added its lines.
	generated string
}

// FindHook returns the hook that git would run or, if a manager would write over that, what the manager runs.
func FindHook(ctx context.Context, repo *git.Repo) (*Hook, error) {
	out, err := repo.Run(ctx, "", "rev-parse", "--git-path", "hooks")
	if err != nil {
		return nil, err
	}
	dir := filepath.FromSlash(strings.TrimSuffix(string(out), "\n"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(repo.Root, dir)
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("git looks for hooks in %s, which is no folder; change core.hooksPath", dir)
	}
	rel, err := filepath.Rel(repo.CommonDir, dir)
	h := &Hook{Path: filepath.Join(dir, "pre-commit"), Shared: err != nil || !filepath.IsLocal(rel)}
	h.findManager(repo.Root)
	return h, nil
}

// Install has the hook run ragrev-lsp with args, in place of any earlier such
// call. Where that is not on the PATH, as in some git clients, it runs program.
func (h *Hook) Install(program string, args []string) error {
	if _, err := h.cleanGenerated(); err != nil {
		return err
	}
	if h.Shared {
		program = "" // a path of this machine means nothing to others
	}
	lines := hookScript(program, args)
	content, mode, err := h.read()
	// Husky gives its script to sh, whatever the first line and the mode.
	isShell := h.Manager == husky || shellLine().MatchString(content) && (mode&0o100 != 0 || runtime.GOOS == "windows")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := os.MkdirAll(filepath.Dir(h.Path), 0o755); err != nil {
			return err
		}
		return safefile.Write(h.Path, []byte(shebang+lines), 0o755)
	case err != nil:
		return err
	case hookBlock().MatchString(content):
		if h.Manager != husky {
			mode |= 0o100
		}
		return safefile.Write(h.Path, []byte(hookBlock().ReplaceAllLiteralString(content, lines)), mode.Perm())
	case h.Manager == husky && !mode.IsRegular():
		return fmt.Errorf("%s is no regular file; add this line to the script that husky runs: %s", h.Path, hookCommand(args))
	case isShell:
		// They go first, since the script may end with exit or exec. It stays in
		// place, since it may find its work by its own name.
		start := preamble().FindString(content)
		return safefile.Write(h.Path, []byte(start+lines+content[len(start):]), mode.Perm())
	}
	moved := h.Path + movedSuffix
	if _, err := os.Lstat(moved); err == nil {
		return fmt.Errorf("%s would replace %s; remove the one that you no longer need", h.Path, moved)
	}
	if err := os.Rename(h.Path, moved); err != nil {
		return err
	}
	if err := safefile.Write(h.Path, []byte(shebang+lines+chain), 0o755); err != nil {
		return errors.Join(err, os.Rename(moved, h.Path))
	}
	return nil
}

// Uninstall undoes Install, and reports whether there was anything to undo.
func (h *Hook) Uninstall() (found bool, err error) {
	if found, err = h.cleanGenerated(); err != nil {
		return found, err
	}
	content, mode, err := h.read()
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	} else if err != nil || !hookBlock().MatchString(content) {
		return found, err
	}
	rest := hookBlock().ReplaceAllLiteralString(content, "")
	if _, err := os.Lstat(h.Path + movedSuffix); err == nil && rest == shebang+chain {
		return true, os.Rename(h.Path+movedSuffix, h.Path)
	} else if rest == shebang || rest == shebang+chain {
		return true, os.Remove(h.Path)
	}
	return true, safefile.Write(h.Path, []byte(rest), mode.Perm())
}

// read gives a link no content: what it leads to belongs to someone else.
func (h *Hook) read() (string, fs.FileMode, error) {
	info, err := os.Lstat(h.Path)
	if err != nil {
		return "", 0, err
	} else if !info.Mode().IsRegular() {
		return "", info.Mode(), nil
	}
	data, err := os.ReadFile(h.Path)
	return string(data), info.Mode(), err
}

// hookScript returns lines that stop a commit only for exit code 1, also under `set -eu`.
// Advice that cannot be given says why, and is no reason to stop anyone.
func hookScript(program string, args []string) string {
	return hookBegin + `ragrev_lsp=$(command -v ragrev-lsp) || ragrev_lsp=` + shellQuote(filepath.ToSlash(program)) + `
if [ -x "$ragrev_lsp" ]; then
	"$ragrev_lsp" ` + shellQuote(args...) + ` || [ $? -ne 1 ] || exit 1
else
	echo 'ragrev-lsp is not on the PATH, so this commit is not reviewed' >&2
fi
` + hookEnd
}

// hookCommand is hookScript in one line, for a user to add.
func hookCommand(args []string) string {
	return "ragrev-lsp " + shellQuote(args...) + " || [ $? -ne 1 ]"
}

func shellQuote(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
