package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/model/endpoint"
	"github.com/ragrev/ragrev-lsp/internal/model/infer"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/ortlib"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// The states of a part. Only a broken one fails the command.
const (
	partOK      = "ok"
	partMissing = "missing"
	partUntried = "untried" // it is there, but another part keeps it from running
	partBroken  = "broken"
)

// workerPatience bounds the loading of one model, so that a hang is reported too.
const workerPatience = 3 * time.Minute

// A diagnosis is the result of `doctor`.
type diagnosis struct {
	Version int    `json:"version"`
	Parts   []part `json:"parts"`
}

// A part is one thing that was checked. Detail is for people, the rest for programs.
type part struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Detail  string `json:"detail"`
	Path    string `json:"path,omitempty"`
	Version string `json:"version,omitempty"`
	Model   string `json:"model,omitempty"`
	Device  string `json:"device,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// ContextTokens is set for an installed generator that reads briefs, and Recommended for one that cannot.
	ContextTokens int    `json:"context_tokens,omitempty"`
	Recommended   string `json:"recommended,omitempty"`
}

func (p part) with(status, detail string) part {
	p.Status, p.Detail = status, detail
	return p
}

func (d diagnosis) String() string {
	var out strings.Builder
	for _, p := range d.Parts {
		detail := strings.ReplaceAll(p.Detail, "\n", "\n"+strings.Repeat(" ", 20))
		fmt.Fprintf(&out, "%-8s %-10s %s\n", p.Status, p.Name, detail)
	}
	return text.Printable(out.String())
}

func doctorCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and say which device the models run on",
		Long: `Check git, the settings, the memory, ONNX Runtime and every model. The models in
use are really started. Nothing is changed and no network is used.

A missing part is not a failure, since reviews work without it. The exit code
is 2 if a part is broken.`,
		Example: `  ragrev-lsp doctor
  ragrev-lsp doctor --format json`,
		Args: cobra.NoArgs,
	}
	format := addListingFormat(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		settings, settingsPart := diagnoseSettings()
		parts := append([]part{diagnoseProgram(), diagnoseGit(ctx), settingsPart, diagnoseMemory(ctx, a)}, diagnoseCache(ctx, settings)...)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := format.print(cmd.OutOrStdout(), diagnosis{Version: 1, Parts: parts}); err != nil {
			return err
		}
		var broken []string
		for _, p := range parts {
			if p.Status == partBroken {
				broken = append(broken, p.Name)
			}
		}
		if len(broken) > 0 {
			return fmt.Errorf("broken: %s", strings.Join(slices.Compact(broken), ", "))
		}
		return nil
	}
	return cmd
}

func diagnoseProgram() part {
	p := part{Name: "ragrev-lsp", Version: base.Version()}
	p.Path, _ = os.Executable() // left out if unknown
	return p.with(partOK, fmt.Sprintf("%s for %s/%s", p.Version, runtime.GOOS, runtime.GOARCH))
}

func diagnoseGit(ctx context.Context) part {
	p := part{Name: "git"}
	path, err := exec.LookPath("git")
	if err != nil {
		return p.with(partMissing, "install git to work with repositories; files can be learned and reviewed without it")
	}
	p.Path = path
	output, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return p.with(partBroken, fmt.Sprintf("%s does not run: %v; install git again", path, err))
	}
	p.Version = strings.TrimPrefix(strings.TrimSpace(string(output)), "git version ")
	return p.with(partOK, p.Version)
}

func diagnoseSettings() (config.Personal, part) {
	p := part{Name: "settings"}
	path, err := config.PersonalPath()
	if err != nil {
		return config.Personal{}, p.with(partMissing, err.Error())
	}
	p.Path = path
	settings, err := config.LoadPersonal()
	if err != nil {
		return config.Personal{}, p.with(partBroken, err.Error())
	}
	if _, err := os.Stat(path); err != nil {
		return settings, p.with(partOK, "the defaults; there is no "+path)
	}
	return settings, p.with(partOK, path)
}

func diagnoseMemory(ctx context.Context, a *app) part {
	p := part{Name: "memory"}
	description, err := a.describeStore(ctx)
	if err != nil {
		return p.with(partBroken, err.Error())
	}
	return p.with(partOK, description)
}

// describeStore says in one line where the store is and what it holds.
func (a *app) describeStore(ctx context.Context) (string, error) {
	w, err := a.workspace(ctx)
	if err != nil {
		return "", err
	}
	s, err := store.Open(ctx, w.Store)
	if errors.Is(err, store.ErrNone) {
		return "nothing learned yet in " + w.Store + "; run `ragrev-lsp learn`", nil
	} else if err != nil {
		return "", err
	}
	defer s.Close()
	x, err := index.Open(s)
	if errors.Is(err, index.ErrOtherVersion) {
		threads, err := s.Count(ctx)
		return fmt.Sprintf("%s in %s, indexed by another version; the next review or `ragrev-lsp learn` indexes them again",
			english.Plural(threads, "thread", ""), w.Store), err
	} else if err != nil {
		return "", fmt.Errorf("%s: %w; `ragrev-lsp learn` builds it again", w.Store, err)
	}
	defer x.Close()
	vectors := "without vectors"
	if x.Encoder != "" {
		vectors = "with vectors"
	}
	if x.Reading != nil {
		vectors += withLessons(len(x.Reading.Lessons))
	}
	return fmt.Sprintf("%s in %s, %s", english.Plural(x.Threads, "thread", ""), w.Store, vectors), nil
}

// diagnoseCache checks the cache, the runtime, the models in use, and then the others.
func diagnoseCache(ctx context.Context, settings config.Personal) []part {
	cache, err := model.UserCache()
	var list []model.Model
	if err == nil {
		list, err = cache.List()
	}
	cachePart := part{Name: "cache", Path: cache.Dir}
	if err != nil {
		return []part{cachePart.with(partBroken, err.Error())}
	}

	lib, libErr := cache.Runtime(settings.Runtime)
	if libErr == nil {
		libErr = model.VerifyRuntime(lib)
	}
	opts := infer.Options{Device: settings.Device}
	if libErr == nil {
		opts.Runtime = lib.Path
	}
	encoder, first := diagnoseRole(ctx, cache, settings, manifest.RoleEncoder, opts)
	generator, second := diagnoseRole(ctx, cache, settings, manifest.RoleGenerator, opts)
	parts := []part{cachePart.with(partOK, cache.Dir), diagnoseRuntime(lib, libErr, cmp.Or(first, second)), encoder, generator}

	for _, installed := range list {
		if installed.Name == encoder.Model || installed.Name == generator.Model {
			continue
		}
		p := part{Name: "model", Model: installed.Name, Path: installed.Dir}
		if err := installed.Verify(); err != nil {
			parts = append(parts, p.with(partBroken, err.Error()))
		} else {
			parts = append(parts, p.with(partOK, installed.Name+", intact but not in use"))
		}
	}
	return parts
}

// diagnoseRuntime describes the library, given the version that a worker saw, if any did.
func diagnoseRuntime(lib ortlib.Library, err error, version string) part {
	p := part{Name: "runtime", Path: lib.Path, Version: version}
	where := map[ortlib.Origin]string{
		ortlib.FromSetting: "named in the settings",
		ortlib.FromBundle:  "beside the program",
		ortlib.FromCache:   "in the cache",
	}[lib.Origin]
	switch {
	case errors.Is(err, ortlib.ErrNotFound):
		return p.with(partMissing, (&model.MissingError{Runtime: true}).Error())
	case err != nil:
		return p.with(partBroken, err.Error())
	case version == "":
		return p.with(partUntried, fmt.Sprintf("a library is %s, but no model ran on it\n%s", where, lib.Path))
	}
	return p.with(partOK, fmt.Sprintf("ONNX Runtime %s, %s\n%s", version, where, lib.Path))
}

// diagnoseRole checks and starts the model for a role, if opts has a runtime,
// and returns the runtime's version if it ran.
func diagnoseRole(ctx context.Context, cache model.Cache, settings config.Personal, role manifest.Role, opts infer.Options) (p part, version string) {
	if role == manifest.RoleGenerator && settings.Endpoint.On() {
		return diagnoseEndpoint(ctx, settings.Endpoint), ""
	}
	installed, err := cache.Choose(settings, role)
	p = part{Name: string(role), Model: installed.Name, Path: installed.Dir}
	if _, missing := errors.AsType[*model.MissingError](err); missing {
		return p.with(partMissing, err.Error()), ""
	}
	if err == nil {
		err = installed.Verify()
	}
	if err != nil {
		return p.with(partBroken, err.Error()), ""
	}
	if opts.Runtime == "" {
		return p.with(partUntried, installed.Name+" is intact, but needs the runtime"), ""
	}
	opts.Dir = installed.Dir
	status, err := startWorker(ctx, role, opts)
	if err != nil {
		return p.with(partBroken, fmt.Sprintf("%s does not run: %v", installed.Name, err)), ""
	}
	p.Device, p.Reason = status.Device, status.Reason
	p = p.with(partOK, fmt.Sprintf("%s runs on %s\n%s", installed.Name, status.Device, status.Reason))
	if role == manifest.RoleGenerator {
		p = withAbility(ctx, p, settings)
	}
	return p, status.RuntimeVersion
}

// diagnoseEndpoint says where code goes, and sends nothing there.
func diagnoseEndpoint(ctx context.Context, settings config.Endpoint) part {
	p := part{Name: string(manifest.RoleGenerator)}
	generator, err := endpoint.New(settings)
	if err != nil {
		return p.with(partBroken, err.Error())
	}
	defer generator.Close()
	status, _ := generator.Status(ctx) // which cannot fail
	p.Model, p.Device, p.Reason = generator.Name(), status.Device, status.Reason
	return p.with(partUntried, fmt.Sprintf("%s, an endpoint; try it with `ragrev-lsp review --draft`\n%s", p.Model, p.Reason))
}

func startWorker(ctx context.Context, role manifest.Role, opts infer.Options) (infer.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, workerPatience)
	defer cancel()
	var worker interface {
		Status(context.Context) (infer.Status, error)
		Close() error
	}
	var err error
	if role == manifest.RoleEncoder {
		worker, err = infer.NewEmbedder(opts)
	} else {
		worker, err = infer.NewGenerator(opts)
	}
	if err != nil {
		return infer.Status{}, err
	}
	status, err := worker.Status(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it did not load within %s", workerPatience)
	}
	return status, errors.Join(err, worker.Close())
}
