package paper

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/measure/corpus"
)

// A predictions file is JSON Lines: a setting, and then answers in any order.
// It is only ever added to, so an interruption costs at most the answers under way.
const (
	predictionsName    = "answers.jsonl"
	predictionsVersion = 1
)

// A setting is all that shapes a system's answers, apart from the corpus.
type setting struct {
	Version  int               `json:"version"`
	Name     string            `json:"name"`
	Model    string            `json:"model,omitempty"`
	Tuned    bool              `json:"tuned,omitempty"`
	Strategy generate.Strategy `json:"strategy,omitempty"`
	// Exemplars is how many the prompt is offered.
	Exemplars int    `json:"exemplars,omitempty"`
	Retriever string `json:"retriever,omitempty"`
	Beams     int    `json:"beams,omitempty"`
}

func (s setting) name() string {
	if s.Strategy == "" {
		return s.Name
	}
	return s.Name + ":" + string(s.Strategy)
}

func (s setting) header() []byte {
	data, _ := json.Marshal(s) // strings and numbers always marshal
	return append(data, '\n')
}

var unsafeInName = lazy.Regexp(`[^A-Za-z0-9_-]+`)

func (s setting) folder() string {
	sum := sha256.Sum256(s.header())
	return fmt.Sprintf("%.80s-%x", unsafeInName().ReplaceAllString(s.name(), "-"), sum[:6])
}

// recorded returns the settings that dir has files of, the last written first.
func recorded(dir string) []setting {
	entries, _ := os.ReadDir(dir)
	var settings []setting
	written := map[setting]int64{}
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(dir, entry.Name(), predictionsName))
		if err != nil {
			continue
		}
		var s setting
		line, _ := bufio.NewReader(file).ReadBytes('\n')
		if info, err := file.Stat(); err == nil && json.Unmarshal(line, &s) == nil && s.Version == predictionsVersion && s.folder() == entry.Name() {
			settings, written[s] = append(settings, s), info.ModTime().UnixNano()
		}
		_ = file.Close()
	}
	slices.SortStableFunc(settings, func(a, b setting) int { return cmp.Compare(written[b], written[a]) })
	return settings
}

// parseAnswers passes over lines that a crash left unfinished.
func parseAnswers(data []byte) map[int]answer {
	answers := map[int]answer{}
	for line := range bytes.Lines(data) {
		a := answer{Example: -1}
		if json.Unmarshal(line, &a) == nil && a.Example >= 0 && len(a.Used) <= corpus.Depth {
			answers[a.Example] = a
		}
	}
	return answers
}

// A maker answers the example at a place in the sample. Each worker calls it from one goroutine.
type maker func(ctx context.Context, worker, place int) (answer, error)

// read returns a setting's file, its answers, and the places in the sample that have none.
func (r *run) read(s setting) (data []byte, answers []answer, missing []int, err error) {
	data, err = os.ReadFile(filepath.Join(r.dir, s.folder(), predictionsName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil, err
	}
	known := parseAnswers(data)
	for place, example := range r.sample {
		a, ok := known[example]
		if answers = append(answers, a); !ok {
			missing = append(missing, place)
		}
	}
	return data, answers, missing, nil
}

// answers returns a setting's answers to the sample, and makes and keeps those that its file lacks.
func (r *run) answers(ctx context.Context, s setting, title string, workers int, produce maker) ([]answer, error) {
	if _, answers, missing, err := r.read(s); err != nil || len(missing) == 0 {
		return answers, err
	}
	dir := filepath.Join(r.dir, s.folder())
	unlock, err := corpus.Lock(ctx, dir, r.reporter)
	if err != nil {
		return nil, err
	}
	defer unlock()
	data, answers, missing, err := r.read(s) // another run may have added some
	if err != nil {
		return nil, err
	}
	flags, start := os.O_APPEND, []byte(nil)
	if len(data) < len(s.header()) {
		flags, start = os.O_TRUNC, s.header()
	} else if !bytes.HasSuffix(data, []byte("\n")) {
		start = []byte("\n")
	}
	file, err := os.OpenFile(filepath.Join(dir, predictionsName), os.O_WRONLY|os.O_CREATE|flags, 0o644)
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(start); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	task := r.reporter.Start(title, int64(len(missing)), progress.Items)
	defer task.Done()
	queue := make(chan int, len(missing))
	for _, place := range missing {
		queue <- place
	}
	close(queue)
	var mu sync.Mutex
	out := json.NewEncoder(file)
	out.SetEscapeHTML(false)
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() (err error) {
			for place := range queue {
				if err = ctx.Err(); err == nil {
					answers[place], err = produce(ctx, worker, place)
				}
				if err == nil {
					mu.Lock()
					err = out.Encode(answers[place])
					mu.Unlock()
				}
				if err != nil {
					return err
				}
				task.Add(1)
			}
			return nil
		})
	}
	return answers, errors.Join(group.Wait(), file.Close())
}
