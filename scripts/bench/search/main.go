// Command search is this project's side of scripts/bench/beam.py. It converts a
// checkpoint, and then answers each line of its input, a JSON object with a
// method and exemplars, with a line that has the prompt, the answers and the time.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/convert"
	"github.com/ragrev/ragrev-lsp/internal/infer"
	"github.com/ragrev/ragrev-lsp/internal/manifest"
	"github.com/ragrev/ragrev-lsp/internal/models"
	"github.com/ragrev/ragrev-lsp/internal/progress"
)

func main() {
	threads := flag.Int("threads", 0, "threads to compute on")
	beams := flag.Int("beams", 10, "width of the search")
	flag.Parse()
	var err error
	if flag.Arg(0) == "worker" {
		err = infer.RunWorker(os.Stdin, os.Stdout)
	} else {
		err = run(context.Background(), flag.Arg(0), *threads, *beams)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "search:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, checkpoint string, threads, beams int) error {
	dir, err := os.MkdirTemp("", "ragrev-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	generator, err := open(ctx, checkpoint, dir, threads)
	if err != nil {
		return err
	}
	defer func() { _ = generator.Close() }()
	prompter, err := models.OpenPrompter(dir, convert.Prompt{})
	if err != nil {
		return err
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var query struct {
			Code      string
			Exemplars []generate.Exemplar
		}
		if err := in.Decode(&query); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		prompt, promptErr := prompter.Prompt(query.Code, query.Exemplars)
		start := time.Now()
		drafts, err := generator.Search(ctx, query.Code, query.Exemplars, infer.SearchOptions{Beams: beams})
		seconds := time.Since(start).Seconds()
		if err = errors.Join(promptErr, err); err != nil {
			return err
		}
		answers := make([][]int, len(drafts))
		for i, draft := range drafts {
			answers[i] = append([]int{}, draft.IDs...)
		}
		if err := out.Encode(map[string]any{"prompt": prompt.Tokens, "answers": answers, "seconds": seconds}); err != nil {
			return err
		}
	}
}

func open(ctx context.Context, checkpoint, dir string, threads int) (*infer.Generator, error) {
	cache, err := models.UserCache()
	if err != nil {
		return nil, err
	}
	library, err := cache.EnsureRuntime(ctx, progress.New(os.Stderr))
	if err != nil {
		return nil, err
	}
	if err := models.Convert(ctx, checkpoint, dir, "bench", "", progress.Discard); err != nil {
		return nil, err
	}
	return infer.NewGenerator(infer.Options{Runtime: library, Device: manifest.CPU, Dir: dir, Threads: threads})
}
