package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/model/infer"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/ortlib"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// SetupOptions say what Setup installs. The zero value means what the personal
// settings name, or else the defaults. A choice made here is saved in them.
type SetupOptions struct {
	// Runtime is the path of a library to use instead of downloading one.
	Runtime string
	// CUDA asks for the build of the library that can use an NVIDIA GPU.
	CUDA bool
	// Encoder and Generator are installed models' names, or sources as for Pull.
	Encoder, Generator string
	// NoGenerator leaves the generator out.
	NoGenerator bool
	// Recommended takes the best generator for the machine, and the library that it needs.
	Recommended bool
}

// Setup installs or repairs the runtime library and the models, after stating
// what it will download. When all is there it uses no network.
func Setup(ctx context.Context, opts SetupOptions, report progress.Reporter) error {
	c, err := UserCache()
	if err != nil {
		return err
	}
	settings, err := config.LoadPersonal()
	if err != nil {
		return err
	}
	if opts.Runtime != "" {
		if settings.Runtime, err = ortlib.Locate(opts.Runtime); err != nil {
			return fmt.Errorf("%w; --runtime takes the path of ONNX Runtime's %s", err, ortlib.FileName())
		}
	}
	useGPU, err := c.suitHardware(ctx, &opts, settings)
	if err != nil {
		return err
	}

	runtime, err := c.planRuntime(ctx, settings.Runtime, opts.CUDA)
	if err != nil {
		return err
	}
	encoder, err := c.planRole(ctx, manifest.RoleEncoder, opts.Encoder, settings.Encoder, false, report)
	if err != nil {
		return err
	}
	generator := &plan{}
	if !opts.NoGenerator {
		if generator, err = c.planRole(ctx, manifest.RoleGenerator, opts.Generator, settings.Generator, useGPU, report); err != nil {
			return err
		}
	}
	announce(report, runtime.download(), encoder.download, generator.download)

	library, err := c.installRuntime(ctx, runtime, report)
	if err != nil {
		return err
	}
	model, err := c.install(ctx, encoder, report)
	if err != nil {
		return err
	}
	// Before the largest download, and before a bad library is saved as the setting.
	if _, err := tryEncoder(ctx, library, manifest.CPU, model); err != nil {
		return err
	}
	if generator.build != nil && forCUDA().MatchString(path.Base(generator.source.Folder)) {
		if status, err := tryEncoder(ctx, library, manifest.CUDA, model); err != nil {
			return err
		} else if status.Device != manifest.CUDA {
			return fmt.Errorf("%s is for the GPU, but %s\nMend that, or put device = \"cpu\" in your settings and run this again", generator.name, status.Reason)
		}
	}
	err = updateSettings(func(p *config.Personal) {
		if found, _ := c.Runtime(p.Runtime); opts.Runtime != "" || (opts.CUDA && found.Path != library) {
			p.Runtime = library
		}
		if opts.Encoder != "" {
			p.Encoder = model.Name
		}
	})
	if err != nil || opts.NoGenerator {
		return err
	}
	if model, err = c.install(ctx, generator, report); err != nil || opts.Generator == "" {
		return err
	}
	return Use(model)
}

// suitHardware turns a wish for the recommended generator into other options, and reports whether the generator is to run on a GPU.
func (c Cache) suitHardware(ctx context.Context, opts *SetupOptions, settings config.Personal) (useGPU bool, err error) {
	hasCUDA := opts.CUDA || c.hasCUDA(settings)
	if !opts.Recommended {
		return hasCUDA && ThisHardware(ctx, settings).GPUMemory > 0, nil
	}
	hardware := ThisHardware(ctx, settings)
	r, ok := hardware.Recommend()
	if !ok {
		return false, fmt.Errorf("no capable model is recommended for %s; use one on a server, with `ragrev-lsp setup --endpoint URL`", hardware)
	}
	opts.Generator, opts.CUDA = r.Name, opts.CUDA || r.CUDA() && !hasCUDA
	return r.CUDA(), nil
}

// planRole plans the model for a role, given what the flag and the setting ask for.
func (c Cache) planRole(ctx context.Context, role manifest.Role, flag, configured string, useGPU bool, report progress.Reporter) (*plan, error) {
	source := cmp.Or(flag, configured, defaultName(role))
	preset, known := findPreset(source)
	if known {
		if err := checkRole(source, preset.role, role); err != nil {
			return nil, err
		}
	}
	model, installed, err := c.Lookup(source)
	if err != nil {
		return nil, err
	}
	var p *plan
	switch {
	case installed && flag != "" && model.isForOtherDevice(useGPU):
		p, err = c.plan(ctx, model.repo(), PullOptions{Name: model.Name, CUDA: useGPU}, report)
	case installed && model.Verify() == nil:
		p, err = &plan{name: model.Name}, model.CheckRole(role)
	case installed && model.repo() != "":
		from := model.Manifest.Source
		p, err = c.plan(ctx, path.Join(from.Repo, from.Folder)+"@"+from.Revision, PullOptions{Name: model.Name}, report)
	case known:
		p, err = c.plan(ctx, source, PullOptions{Force: installed, CUDA: useGPU}, report)
	case installed:
		err = model.Verify()
	case flag != "":
		p, err = c.plan(ctx, flag, PullOptions{CUDA: useGPU}, report)
	default: // a setting is a name, never a folder to look for in the working directory
		err = fmt.Errorf("the %s setting names %s, which is not installed; get it with `ragrev-lsp model pull`, or run `ragrev-lsp setup --%s %s`",
			role, configured, role, defaultName(role))
	}
	if err != nil {
		return nil, err
	}
	p.role = role
	return p, nil
}

// tryEncoder loads the library and the model in a worker, as a review would.
func tryEncoder(ctx context.Context, library, device string, model Model) (infer.Status, error) {
	embedder, err := infer.NewEmbedder(infer.Options{Runtime: library, Device: device, Dir: model.Dir})
	if err != nil {
		return infer.Status{}, err
	}
	status, err := embedder.Status(ctx)
	if err = errors.Join(err, embedder.Close()); err != nil {
		return status, fmt.Errorf("%s does not run: %w", model.Name, err)
	}
	return status, nil
}
