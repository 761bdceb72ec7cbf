package pyenv

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/training"
)

const otherWay = "or name an interpreter that has torch, transformers, accelerate and peft in RAGREV_PYTHON"

// suitable succeeds in a Python that the locked libraries have wheels for.
const suitable = "import sys, venv, ensurepip; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))"

var systemPythons = []string{"python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"}

// interpreter returns the absolute path of the Python that Run uses. If none is
// named, it makes the environment on first use, which downloads the libraries.
func interpreter(ctx context.Context, opts Options) (string, error) {
	if name := cmp.Or(opts.Python, os.Getenv("RAGREV_PYTHON")); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("the Python interpreter %s cannot be run: %w", name, errors.Unwrap(err))
		}
		return filepath.Abs(path)
	}
	root, err := filepath.Abs(filepath.Join(opts.Cache, "python"))
	if err != nil {
		return "", err
	}
	return ensure(ctx, root, training.Requirements, cmp.Or(opts.Report, progress.Discard))
}

// ensure returns the interpreter of an environment in root that has exactly
// these requirements. An environment cannot be moved, so it is built in place,
// and marked when it is whole.
func ensure(ctx context.Context, root, requirements string, report progress.Reporter) (string, error) {
	dir := filepath.Join(root, fmt.Sprintf("%.6x", sha256.Sum256([]byte(requirements))))
	python, mark := filepath.Join(dir, "bin", "python"), filepath.Join(dir, "ragrev-complete")
	if runtime.GOOS == "windows" {
		python = filepath.Join(dir, "Scripts", "python.exe")
	}
	// The interpreter is a link, which breaks when the system's Python is upgraded.
	whole := func() bool {
		_, unmarked := os.Stat(mark)
		_, broken := os.Stat(python)
		return unmarked == nil && broken == nil
	}
	if whole() {
		return python, nil
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", fmt.Errorf("%w; set RAGREV_CACHE to a writable folder", err)
	}
	unlock, err := safefile.Lock(ctx, filepath.Join(root, "install.lock"), func() error {
		report.Notef("Waiting for another ragrev-lsp that is setting up Python")
		return nil
	})
	if err != nil {
		return "", err
	}
	defer unlock()
	if whole() {
		return python, nil
	}

	system, err := findSystemPython(ctx, root)
	if err != nil {
		return "", err
	}
	report.Notef("Setting up Python with PyTorch in %s, once. On Linux this takes about 6 GB and some minutes.", dir)
	list := filepath.Join(dir, "requirements.txt")
	err = quietly(ctx, root, system, "-I", "-m", "venv", "--clear", dir)
	if err == nil {
		err = safefile.Write(list, []byte(requirements), 0o644)
	}
	if err == nil {
		err = quietly(ctx, root, python, "-I", "-m", "pip", "install", "--quiet", "--no-compile", "--no-input", "--disable-pip-version-check",
			"--require-hashes", "--no-deps", "--only-binary=:all:", "--requirement", list)
	}
	if err != nil {
		_ = os.RemoveAll(dir) // pip keeps what it downloaded
		return "", cmp.Or(ctx.Err(), fmt.Errorf("set up Python: %w; try again, %s", err, otherWay))
	}
	return python, safefile.Write(mark, nil, 0o644)
}

func findSystemPython(ctx context.Context, dir string) (string, error) {
	for _, name := range systemPythons {
		if quietly(ctx, dir, name, "-I", "-c", suitable) == nil {
			return name, nil
		}
	}
	return "", cmp.Or(ctx.Err(), errors.New("this needs Python 3.11 to 3.14 with its venv module on the PATH; install that, "+otherWay))
}

// quietly runs a program, and returns the end of its output if it fails.
func quietly(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	output, err := cmd.CombinedOutput()
	if err == nil || strings.TrimSpace(string(output)) == "" {
		return err
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return errors.New(text.OneLine(strings.Join(lines[max(len(lines)-5, 0):], " "), 600))
}

var (
	safetensors = lazy.Regexp(`^model(-\d+-of-\d+)?\.safetensors$`)
	pickles     = lazy.Regexp(`^pytorch_model(-\d+-of-\d+)?\.bin$`)
	tokenizer   = lazy.Regexp(`^tokenizer\.json$`)
	vocabulary  = lazy.Regexp(`^(vocab\.json|merges\.txt|spiece\.model|vocab\.txt)$`)
	tokens      = lazy.Regexp(`^(added_tokens|special_tokens_map)\.json$`)
	settings    = lazy.Regexp(`^((config|generation_config|tokenizer_config|ragrev-prompt)\.json|chat_template\.jinja)$`)
)

func matching(paths []string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !pattern.MatchString(path) })
}

// Files returns those of a checkpoint's paths that the commands "export" and "prepare" read.
func Files(available []string) []string {
	weights, words := matching(available, safetensors()), matching(available, tokenizer())
	if len(weights) == 0 {
		weights = matching(available, pickles())
	}
	if len(words) == 0 {
		words = append(matching(available, vocabulary()), matching(available, tokens())...)
	}
	return slices.Concat(matching(available, settings()), words, weights)
}

// NeedsExport reports whether a checkpoint has its weights or its tokenizer
// only in an older form, which the command "export" can rewrite.
func NeedsExport(available []string) bool {
	has := func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(available, pattern.MatchString) }
	complete := (has(safetensors()) || has(pickles())) && (has(tokenizer()) || has(vocabulary()))
	return complete && (!has(safetensors()) || !has(tokenizer()))
}
