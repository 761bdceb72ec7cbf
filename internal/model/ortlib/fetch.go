package ortlib

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// The ways to start each package manager, in the order in which they are tried.
var (
	pipCommands = [][]string{{"pip3"}, {"pip"}, {"python3", "-m", "pip"}, {"python", "-m", "pip"}, {"py", "-m", "pip"}}
	npmCommands = [][]string{{"npm"}}
)

const (
	probeTimeout = 30 * time.Second
	otherWays    = "or name a library with `ragrev-lsp setup --runtime PATH`. Reviews still work without it"
)

// A Source is a build together with a package manager here that can fetch it.
// Going through the package manager honours the user's mirror and credentials.
type Source struct {
	Build
	// Tool is "pip" or "npm".
	Tool    string
	command []string
}

// Sources returns the ways in which this machine can get the library, best
// first, or an error that says why there is none. It uses no network.
func Sources(ctx context.Context, cuda bool) ([]Source, error) { return sources(ctx, platform, cuda) }

func sources(ctx context.Context, platform string, cuda bool) ([]Source, error) {
	var found []Source
	var tools []string
	for _, build := range buildsFor(platform) {
		if build.CUDA() != cuda {
			continue
		}
		tool, commands := "pip", pipCommands
		if build.wheelTag == "" {
			tool, commands = "npm", npmCommands
		}
		tools = append(tools, tool)
		if command := firstWorking(ctx, commands); command != nil {
			found = append(found, Source{build, tool, command})
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(tools) == 0 && cuda:
		return nil, fmt.Errorf("no CUDA build of ONNX Runtime is published for %s; leave out --cuda", platform)
	case len(tools) == 0:
		return nil, fmt.Errorf("no build of ONNX Runtime is published for %s; build one and install it beside this program, %s", platform, otherWays)
	case len(found) == 0:
		return nil, fmt.Errorf("getting ONNX Runtime needs %s on the PATH; install that, %s", strings.Join(tools, " or "), otherWays)
	}
	return found, nil
}

// firstWorking returns the first command that runs. Being on the PATH is not
// enough: many systems have a Python without pip, or a stub in its place.
func firstWorking(ctx context.Context, commands [][]string) []string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "ragrev-probe-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for _, command := range commands {
		if run(ctx, dir, command, "--version") == nil {
			return command
		}
	}
	return nil
}

// Fetch downloads the package and puts its checked libraries into the empty
// folder dir. Nothing from the package is run or installed elsewhere.
func (s Source) Fetch(ctx context.Context, dir string) error {
	return s.fetch(ctx, dir, func(string) error { return nil })
}

// fetch also lets the caller take more from the package, once its libraries have passed.
func (s Source) fetch(ctx context.Context, dir string, takeMore func(archive string) error) error {
	scratch, err := os.MkdirTemp(dir, "package-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	args, suffix, unpack := []string{"pack", "--ignore-scripts", "--loglevel=error", s.Package + "@" + s.Version}, ".tgz", s.unpackTar
	if s.wheelTag != "" {
		// The tags are fixed so that the user's Python has no say in which wheel comes.
		args = []string{"download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest=.", "--platform=" + s.wheelTag,
			"--implementation=cp", "--python-version=3.12", "--abi=cp312", s.Package + "==" + s.Version}
		suffix, unpack = ".whl", s.unpackZip
	}
	if err := run(ctx, scratch, s.command, args...); err != nil {
		return fmt.Errorf("%s could not download %s %s: %w", s.Tool, s.Package, s.Version, err)
	}
	entries, err := os.ReadDir(scratch)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			if err := unpack(filepath.Join(scratch, entry.Name()), dir); err != nil {
				return fmt.Errorf("%s from %s is unusable: %w", entry.Name(), s.Tool, err)
			}
			return takeMore(filepath.Join(scratch, entry.Name()))
		}
	}
	return fmt.Errorf("%s left no %s file for %s %s", s.Tool, suffix, s.Package, s.Version)
}

// run runs a package manager in dir. That must not be the user's checkout,
// where a pip.py or an .npmrc would be obeyed.
func run(ctx context.Context, dir string, command []string, args ...string) error {
	cmd := exec.CommandContext(ctx, command[0], append(command[1:len(command):len(command)], args...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "PIP_REQUIRE_VIRTUALENV=false", "PIP_DISABLE_PIP_VERSION_CHECK=1", "npm_config_update_notifier=false")
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case strings.TrimSpace(string(output)) == "":
		return err
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return errors.New(text.OneLine(strings.Join(lines[max(len(lines)-3, 0):], " "), 500))
}
