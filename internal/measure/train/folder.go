package train

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// formatVersion is that of a run's folder and of its result.
const formatVersion = 1

// The entries of the work folder.
const (
	runsDir  = "training"
	basesDir = "bases"
)

// The entries of a run's folder, in the order in which they are written.
const (
	recordFile     = "run.json"
	logFile        = "python.log"
	baseDir        = "base"
	trainFile      = "train.jsonl"
	validationFile = "validation.jsonl"
	jobFile        = "job.json"
	checkpointFile = "checkpoint.pt"
	modelDir       = "model"
	probesFile     = "probes.json"
	trainingFile   = "training.json"
	exportDir      = "export"
	resultFile     = "result.json"
)

var notInName = lazy.Regexp(`[^\w.-]+`)

// A record is all that shapes a model. A run goes on only with an equal one.
type record struct {
	Version   int      `json:"version"`
	Base      string   `json:"base"`
	Examples  string   `json:"examples"`
	Retriever string   `json:"retriever"`
	Settings  Settings `json:"settings"`
}

// differences names what another record has otherwise.
func (a record) differences(b record) string {
	var names []string
	for i, differs := range []bool{a.Version != b.Version, a.Base != b.Base, a.Examples != b.Examples, a.Retriever != b.Retriever, a.Settings != b.Settings} {
		if differs {
			names = append(names, []string{"version", "base", "examples", "retriever", "settings"}[i])
		}
	}
	return strings.Join(names, " and ")
}

func (r *run) path(name string) string { return filepath.Join(r.dir, name) }

// claim names the run, and makes its folder this process's own.
func (r *run) claim(ctx context.Context) (unlock func(), err error) {
	want := record{formatVersion, r.base.id, r.corpus.Key(), r.retrieval.Name(), r.Settings}
	if r.Name == "" {
		data, err := json.Marshal(want)
		if err != nil {
			return nil, err
		}
		stem := strings.TrimLeft(fmt.Sprintf("%.60s-%s", notInName().ReplaceAllString(r.base.name, "-"), r.Strategy), "._-")
		r.Name = fmt.Sprintf("%s-%.3x", stem, sha256.Sum256(data))
	}
	r.dir = filepath.Join(r.retrieval.Work, runsDir, r.Name)
	if within, err := filepath.Rel(r.dir, r.base.dir); err == nil && filepath.IsLocal(within) {
		return nil, fmt.Errorf("%s cannot be its own base; choose another --name", r.Name)
	}
	if err := os.MkdirAll(filepath.Dir(r.dir), 0o700); err != nil { // it holds the user's code
		return nil, fmt.Errorf("make the work folder: %w", err)
	}
	unlock, err = safefile.Lock(ctx, filepath.Join(filepath.Dir(r.dir), "."+r.Name+".lock"), func() error {
		return fmt.Errorf("another ragrev-lsp is training %s; wait for it, or choose another --name", r.Name)
	})
	if err != nil {
		return nil, err
	}
	if err := r.reset(want); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// reset empties the folder, unless it holds this very run. Training that has been done is discarded only by force.
func (r *run) reset(want record) error {
	var have record
	known := readJSON(r.path(recordFile), &have) == nil
	same, trained := known && have == want && !r.Force, exists(r.path(trainingFile))
	if !same || !trained {
		if err := r.checkName(); err != nil {
			return err
		}
	}
	entries, _ := os.ReadDir(r.dir) // usually there is no such folder
	switch {
	case same:
		return nil
	case r.Force && !r.DryRun:
	case known && (trained || exists(r.path(checkpointFile))):
		if have == want {
			return nil // a dry run discards nothing
		}
		return fmt.Errorf("%s holds a run that differs in its %s (see %s); repeat the same command to go on with it, choose another --name, or discard it with --force",
			r.dir, have.differences(want), recordFile)
	case !known && len(entries) > 0:
		return fmt.Errorf("%s holds files but no readable %s; choose another --name, or discard them with --force", r.dir, recordFile)
	}
	if err := os.RemoveAll(r.dir); err != nil {
		return err
	}
	if err := os.Mkdir(r.dir, 0o700); err != nil {
		return err
	}
	return writeJSON(r.path(recordFile), want)
}

// checkName keeps a new model from replacing an installed one by accident, and the one in use at all.
func (r *run) checkName() error {
	old, installed, err := r.cache.Lookup(r.Name)
	if !installed {
		return err
	}
	personal, err := config.LoadPersonal()
	if err != nil {
		return err
	}
	if old.Manifest != nil && old.Manifest.Role != manifest.RoleGenerator {
		return fmt.Errorf("%s is an installed encoder; choose another --name", old.Name)
	}
	if strings.EqualFold(personal.Generator, old.Name) {
		return fmt.Errorf("%s is the generator in use, which a new model has to beat first; choose another --name", old.Name)
	}
	if !r.Force {
		return fmt.Errorf("%s is already installed; choose another --name, or replace it with --force", old.Name)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w; start again with --force", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(path, append(data, '\n'), 0o644)
}
