package model

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/model/infer"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/ortlib"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// A MissingError says that something is simply not installed, which is a
// normal state. It names every missing part, whichever was asked for, so that
// a caller who opens both models has one message to show.
type MissingError struct {
	// Runtime is set if there is no ONNX Runtime library.
	Runtime bool
	// Encoder and Generator are the names of the models that are missing, or empty.
	Encoder, Generator string
}

func (e *MissingError) Error() string {
	var parts []string
	if e.Runtime {
		parts = append(parts, "ONNX Runtime")
	}
	verb := "is"
	switch {
	case e.Encoder != "" && e.Generator != "":
		parts, verb = append(parts, "the models"), "are"
	case e.Encoder != "":
		parts = append(parts, "the encoder "+e.Encoder)
	case e.Generator != "":
		parts = append(parts, "the generator "+e.Generator)
	}
	if len(parts) > 1 {
		verb = "are"
	}
	remedy := "run `ragrev-lsp setup`"
	for _, name := range []string{e.Generator, e.Encoder} {
		if _, known := findPreset(name); name != "" && !known {
			remedy = "get " + name + " with `ragrev-lsp model pull`"
		}
	}
	return fmt.Sprintf("%s %s not installed; %s", strings.Join(parts, " and "), verb, remedy)
}

// OpenEmbedder returns the encoder that the settings choose, or a *MissingError.
// It uses no network and starts no process.
func OpenEmbedder(p config.Personal, idle time.Duration) (*infer.Embedder, error) {
	opts, err := options(p, manifest.RoleEncoder, idle)
	if err != nil {
		return nil, err
	}
	return infer.NewEmbedder(opts)
}

// OpenGenerator returns the generator that the settings choose, or a *MissingError.
// It uses no network and starts no process.
func OpenGenerator(p config.Personal, idle time.Duration) (*infer.Generator, error) {
	opts, err := options(p, manifest.RoleGenerator, idle)
	if err != nil {
		return nil, err
	}
	return infer.NewGenerator(opts)
}

func options(p config.Personal, role manifest.Role, idle time.Duration) (infer.Options, error) {
	c, err := UserCache()
	if err != nil {
		return infer.Options{}, err
	}
	lib, err := c.Runtime(p.Runtime)
	missing := &MissingError{Runtime: errors.Is(err, ortlib.ErrNotFound)}
	if err != nil && !missing.Runtime {
		return infer.Options{}, err
	}
	model, err := c.Choose(p, role)
	_, absent := errors.AsType[*MissingError](err)
	if !absent && !missing.Runtime {
		return infer.Options{Runtime: lib.Path, Device: p.Device, Dir: model.Dir, Idle: idle, Briefs: p.Briefs}, err
	}
	for _, role := range []manifest.Role{manifest.RoleEncoder, manifest.RoleGenerator} {
		_, err := c.Choose(p, role)
		if part, ok := errors.AsType[*MissingError](err); ok {
			missing.Encoder, missing.Generator = missing.Encoder+part.Encoder, missing.Generator+part.Generator
		}
	}
	return infer.Options{}, missing
}

// Choose returns the model for role: the one that the settings name, else the
// default, else the first installed that is not fine-tuned, since training decides
// whether its result is used. If there is none, the error is a *MissingError.
// With any other error, the model still has its name if it is installed.
func (c Cache) Choose(p config.Personal, role manifest.Role) (Model, error) {
	chosen := *setting(&p, role)
	name := cmp.Or(chosen, defaultName(role))
	model, ok, err := c.Lookup(name)
	if err != nil {
		return Model{}, err
	} else if ok {
		return model, model.CheckRole(role)
	}
	if chosen == "" {
		list, err := c.List()
		if err != nil {
			return Model{}, err
		}
		for _, model := range list {
			if model.CheckRole(role) == nil && (model.Manifest.Generator == nil || !model.Manifest.Generator.Tuned) {
				return model, nil
			}
		}
	}
	if role == manifest.RoleEncoder {
		return Model{}, &MissingError{Encoder: name}
	}
	return Model{}, &MissingError{Generator: name}
}
