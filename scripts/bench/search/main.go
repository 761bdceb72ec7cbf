// Command search is this project's side of the benchmarks of models in
// scripts/bench. It converts a checkpoint into a folder, unless that has been
// done, and then answers each line of its input, a request in JSON, with a line of JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/model/convert"
	"github.com/ragrev/ragrev-lsp/internal/model/infer"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

type request struct {
	// Close ends the worker. Restart loads the model in a new one, and Status in the present one, and both say how it runs.
	Close, Restart, Status bool
	// Review is answered with its exchanges.
	Review *change
	// Texts are answered with their vectors.
	Texts []string

	// A method is answered with the tokens of its prompt if Prompt is set, and else with
	// those of each answer: of a search if there are Beams, and else of the one draft.
	Code      string
	Exemplars []generate.Exemplar
	Prompt    bool
	Beams     int
}

func main() {
	threads := flag.Int("threads", 0, "threads to compute on")
	flag.Parse()
	var err error
	if flag.Arg(0) == "worker" {
		err = infer.RunWorker(os.Stdin, os.Stdout)
	} else {
		err = run(context.Background(), flag.Arg(0), flag.Arg(1), *threads)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "search:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, checkpoint, dir string, threads int) error {
	cache, err := model.UserCache()
	if err != nil {
		return err
	}
	library, err := cache.EnsureRuntime(ctx, false, progress.New(os.Stderr))
	if err != nil {
		return err
	}
	if _, err := manifest.Load(dir); err != nil {
		if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
			return err
		}
		if err := model.Convert(ctx, checkpoint, dir, "bench", "", progress.Discard); err != nil {
			return err
		}
	}
	s := side{opts: infer.Options{Runtime: library, Device: manifest.CPU, Dir: dir, Threads: threads}}
	defer s.close()
	if err := s.reopen(); err != nil {
		return err
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var req request
		if err := in.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply, err := s.answer(ctx, req)
		if err != nil {
			return err
		}
		if err := out.Encode(reply); err != nil {
			return err
		}
	}
}

// A side has an embedder, or else a generator and, after a review, an engine.
type side struct {
	opts      infer.Options
	embedder  *infer.Embedder
	generator *infer.Generator
	engine    *review.Engine
}

func (s *side) answer(ctx context.Context, req request) (any, error) {
	switch {
	case req.Close:
		return nil, s.reopen()
	case req.Restart:
		if err := s.reopen(); err != nil {
			return nil, err
		}
		return s.status(ctx)
	case req.Status:
		return s.status(ctx)
	case req.Review != nil:
		return s.review(ctx, req.Review)
	case req.Texts != nil:
		return s.embedder.Embed(ctx, req.Texts)
	case req.Prompt:
		prompter, err := model.OpenPrompter(s.opts.Dir, convert.Prompt{})
		if err != nil {
			return nil, err
		}
		prompt, err := prompter.Prompt(req.Code, req.Exemplars)
		return prompt.Tokens, err
	case req.Beams > 0:
		drafts, err := s.generator.Search(ctx, req.Code, req.Exemplars, infer.SearchOptions{Beams: req.Beams})
		return tokens(drafts...), err
	}
	draft, err := s.generator.Draft(ctx, req.Code, req.Exemplars)
	return tokens(draft), err
}

// reopen starts no worker.
func (s *side) reopen() error {
	s.close()
	m, err := manifest.Load(s.opts.Dir)
	if err != nil {
		return err
	}
	if m.Role == manifest.RoleEncoder {
		s.embedder, err = infer.NewEmbedder(s.opts)
	} else {
		s.generator, err = infer.NewGenerator(s.opts)
	}
	return err
}

func (s *side) status(ctx context.Context) (infer.Status, error) {
	if s.embedder != nil {
		return s.embedder.Status(ctx)
	}
	return s.generator.Status(ctx)
}

func (s *side) close() {
	if s.embedder != nil {
		_ = s.embedder.Close()
	}
	if s.generator != nil {
		_ = s.generator.Close()
	}
	if s.engine != nil {
		_ = s.engine.Close()
	}
	*s = side{opts: s.opts}
}

func tokens(drafts ...infer.Draft) (answers [][]int) {
	for _, draft := range drafts {
		answers = append(answers, append([]int{}, draft.IDs...))
	}
	return answers
}
