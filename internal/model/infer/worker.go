package infer

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/model/constrain"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/tokenizer"
)

// RunWorker is the child process: it serves its parent's requests until in
// ends, as it does when the parent dies. It then returns at once, even in the
// middle of a run, and the caller must exit. If out is the standard output,
// everything else that is printed there goes to the standard error instead.
func RunWorker(in io.Reader, out io.Writer) error {
	if out == io.Writer(os.Stdout) {
		var err error
		if out, err = takeStdout(); err != nil {
			return fmt.Errorf("reserving the standard output: %w", err)
		}
		// Ctrl-C reaches the whole process group, and the parent decides what it means.
		signal.Ignore(os.Interrupt)
	}
	if _, err := io.WriteString(out, greeting); err != nil {
		return err
	}
	type job struct {
		ctx context.Context
		req request
	}
	jobs := make(chan job)
	defer close(jobs)
	go func() {
		// A reply fails only if the parent is gone, and then the input ends too.
		var w worker
		enc := gob.NewEncoder(out)
		for j := range jobs {
			_ = enc.Encode(reply{Received: true})
			r, err := w.handle(j.ctx, j.req)
			if err != nil {
				r = reply{Error: err.Error()}
			}
			_ = enc.Encode(r)
		}
	}()

	cancel := func() {}
	for dec := gob.NewDecoder(in); ; {
		var req request
		err := dec.Decode(&req)
		cancel() // whatever arrives, the request before it is over or unwanted
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the worker is started by ragrev-lsp itself, and could not read its request: %w", err)
		case !req.Cancel:
			ctx, stop := context.WithCancel(context.Background())
			cancel = stop
			jobs <- job{ctx, req}
		}
	}
}

// A worker holds the one model of a child process, until the process exits.
type worker struct {
	dir           string
	manifest      *manifest.Manifest
	loadTokenizer func() (*tokenizer.Tokenizer, error)

	status     Status
	tokenizer  *tokenizer.Tokenizer
	sessions   []*session
	encoder    *encoder
	generator  generatorModel
	config     generate.Config
	vocabulary *constrain.Vocabulary // made for the first answer
	profile    string                // see openSession
}

type generatorModel interface {
	generate.BeamModel
	// free releases the model's tensors, but not its sessions.
	free()
}

func (w *worker) handle(ctx context.Context, req request) (r reply, err error) {
	switch {
	case req.Load != nil:
		err = w.load(req.Load.Options, req.Load.Manifest)
	case req.Compare != nil:
		r.Likelihoods, err = w.compare(ctx, req.Compare)
	case req.Embed != nil:
		r.Vectors, err = w.encoder.embed(ctx, w.tokenizer, req.Embed)
	case req.Draft != nil:
		r.Draft, err = w.draft(ctx, req.Draft)
	case req.Search != nil:
		r.Drafts, err = w.search(ctx, req.Search)
	case req.Answer != nil:
		r.Answer, err = w.answer(ctx, req.Answer)
	default:
		r.Status = w.status
		if d, isDecoder := w.generator.(*decoder); isDecoder {
			r.Status.TokensRead = d.tokensRead
		}
	}
	return r, err
}

func (w *worker) load(opts Options, m *manifest.Manifest) error {
	err := w.prepare(opts, m)
	if err != nil {
		return err
	}
	w.status, err = chooseDevice(opts.Device, m.Forms, func(device string) error { return w.start(device, opts, m) })
	w.status.RuntimeVersion = ort.GetVersion()
	return err
}

// prepare loads what is the same on every device.
func (w *worker) prepare(opts Options, m *manifest.Manifest) error {
	if err := checkUnchanged(opts.Dir, m); err != nil {
		return err
	}
	if opts.Idle > 0 && m.Role == manifest.RoleGenerator {
		lowerPriority() // before the runtime starts its threads
	}
	err := errors.Join(m.CheckSizes(opts.Dir), loadRuntime(opts.Runtime))
	if err != nil {
		return err
	}
	w.dir, w.manifest = opts.Dir, m
	w.loadTokenizer = sync.OnceValues(func() (*tokenizer.Tokenizer, error) { return loadTokenizer(opts.Dir, m) })
	go w.loadTokenizer() //nolint:errcheck // start asks again, once the runtime has read the weights
	return nil
}

func loadTokenizer(dir string, m *manifest.Manifest) (*tokenizer.Tokenizer, error) {
	return tokenizer.Load(manifest.Path(dir, m.Tokenizer[0]))
}

func checkUnchanged(dir string, m *manifest.Manifest) error {
	now, err := manifest.Load(dir)
	if err == nil && !maps.Equal(now.Files, m.Files) {
		err = errors.New("the model was replaced while in use; restart ragrev-lsp")
	}
	return err
}

// start loads the model on a device and runs it once: a missing CUDA library
// or a full GPU may show only then, and there is still the CPU to fall back on.
func (w *worker) start(device string, opts Options, m *manifest.Manifest) error {
	form := m.Forms[device]
	files := []string{form.File}
	if m.Role == manifest.RoleGenerator && m.Generator.EncoderDecoder != nil {
		files = append(files, form.Encoder)
	}
	for _, file := range files {
		s, err := openSession(device, file, w.profile, opts, m)
		if err != nil {
			w.unload()
			return err
		}
		w.sessions = append(w.sessions, s)
	}
	var err error
	if w.tokenizer, err = w.loadTokenizer(); err != nil {
		w.unload()
		return err
	}
	if err := w.try(opts, m); err != nil {
		w.unload()
		return fmt.Errorf("a trial run on %s failed: %w", device, err)
	}
	return nil
}

func (w *worker) try(opts Options, m *manifest.Manifest) (err error) {
	if m.Role == manifest.RoleEncoder {
		w.encoder = w.newEncoder(opts, m)
		_, err = w.encoder.embed(context.Background(), w.tokenizer, []string{"trial"})
		return err
	}
	var model generatorModel
	w.config = PromptConfig(m.Generator)
	if m.Generator.EncoderDecoder != nil {
		model, err = newT5(w.sessions[1], w.sessions[0], m.Generator)
	} else {
		model, err = newDecoder(w.sessions[0], m.Generator, openingTokens(w.tokenizer, w.config))
	}
	if err != nil {
		return err
	}
	w.generator = model
	_, err = model.Start(context.Background(), []int{0})
	return err
}

func (w *worker) newEncoder(opts Options, m *manifest.Manifest) *encoder {
	e := &encoder{session: w.sessions[0], Encoder: m.Encoder}
	if e.device != manifest.CPU {
		return e
	}
	e.lanes, opts.Threads = opts.threads(), 1
	// This second copy of the weights is loaded only when there is enough work
	// for it. If that fails, the first does all the work.
	e.serial = sync.OnceValue(func() *session {
		s, err := openSession(e.device, m.Forms[e.device].File, "", opts, m)
		if err != nil {
			return nil
		}
		if w.sessions = append(w.sessions, s); checkUnchanged(opts.Dir, m) != nil {
			return nil
		}
		return s
	})
	return e
}

func (w *worker) unload() {
	if w.generator != nil {
		w.generator.free()
	}
	for _, s := range w.sessions {
		destroy(s.native)
	}
	w.sessions, w.encoder, w.generator = nil, nil, nil
}

func (w *worker) draft(ctx context.Context, req *draftRequest) (Draft, error) {
	r, err := generate.Draft(ctx, w.generator, w.tokenizer, w.config, req.Code, req.Exemplars)
	return newDraft(r), err
}

func (w *worker) search(ctx context.Context, req *searchRequest) ([]Draft, error) {
	config := w.config
	config.Strategy = cmp.Or(req.Options.Strategy, config.Strategy)
	results, err := generate.Search(ctx, w.generator, w.tokenizer, config, req.Code, req.Exemplars, req.Options.Beams)
	drafts := make([]Draft, len(results))
	for i, r := range results {
		drafts[i] = newDraft(r)
	}
	return drafts, err
}

func newDraft(r generate.Result) Draft {
	return Draft{
		Text:         r.Text,
		LogProb:      r.MeanLogProb(),
		Exemplars:    len(r.Prompt.Used),
		Used:         r.Prompt.Used,
		PromptTokens: len(r.Prompt.Tokens),
		Tokens:       len(r.Tokens),
		IDs:          r.Tokens,
	}
}
