package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/onnx"
)

const (
	// noTelemetry is the variable that keeps the library from reporting its use.
	noTelemetry = "ORT_DISABLE_TELEMETRY"
	// minRuntime is the oldest library with the C API that the binding asks for.
	minRuntime = "1.24"
	// maxThreads leaves a large machine to its user: these models gain little beyond it.
	maxThreads = 8
)

// threads follows GOMAXPROCS, which, unlike the library's own count, respects a container's limit.
func (o Options) threads() int { return cmp.Or(o.Threads, min(runtime.GOMAXPROCS(0), maxThreads)) }

func loadRuntime(path string) error {
	if ort.IsInitialized() {
		return nil
	}
	if err := os.Setenv(noTelemetry, "1"); err != nil {
		return err
	}
	ort.SetSharedLibraryPath(path)
	if err := ort.InitializeEnvironment(); err != nil {
		// The binding has no error value for this, and has unloaded the library's version string.
		if strings.Contains(err.Error(), "ORT API base") {
			return fmt.Errorf("the ONNX Runtime library %s is too old: %s or later is needed; run `ragrev-lsp setup`", path, minRuntime)
		}
		remedy := "run `ragrev-lsp setup`"
		if runtime.GOOS == "windows" {
			remedy = "install the Microsoft Visual C++ Redistributable, or " + remedy
		}
		return fmt.Errorf("cannot load the ONNX Runtime library %s (%w); %s", path, err, remedy)
	}
	return ort.DisableTelemetry()
}

// A session is one graph, loaded on one device.
type session struct {
	native *ort.DynamicAdvancedSession
	inputs []string
	device string
	half   bool // whether the graph computes in half precision
}

// chooseDevice starts the model on CUDA if it can, and else on the CPU.
func chooseDevice(setting string, forms map[string]manifest.Form, start func(device string) error) (Status, error) {
	var reason string
	if _, hasForm := forms[manifest.CUDA]; setting == manifest.CPU {
		reason = "the device setting is cpu"
	} else if !hasForm {
		reason = "the model has no form for CUDA"
	} else if err := start(manifest.CUDA); err != nil {
		reason = strings.Join(strings.Fields(err.Error()), " ")
	} else {
		return Status{Device: manifest.CUDA, Reason: "CUDA is available"}, nil
	}
	return Status{Device: manifest.CPU, Reason: reason}, start(manifest.CPU)
}

// openSession loads one of the model's graphs. If profile is set, the runtime
// records where each node ran, in a file in that folder.
func openSession(device, file, profile string, opts Options, m *manifest.Manifest) (*session, error) {
	path := manifest.Path(opts.Dir, file)
	sig, err := onnx.Inspect(path)
	if err != nil {
		return nil, err
	}
	if m.Role == manifest.RoleEncoder {
		sig.Outputs = sig.Outputs[:1] // the vectors of the tokens
	} else if g := m.Generator; g.GenAI != nil {
		sig = onnx.GenAISignature(g.Shape.Layers, g.GenAI.Positions) // in the order of the cache, which need not be the graph's
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer destroy(options)
	err = errors.Join(
		options.SetIntraOpNumThreads(opts.threads()),
		// Spinning threads would compete with the editor and the other worker.
		options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"),
		// Laying out the weights is most of a load. Runtimes before 1.31 ignore this.
		options.AddSessionConfigEntry("session.prepack.enable_parallel", "1"),
	)
	if err == nil && profile != "" {
		err = options.EnableProfiling(filepath.Join(profile, filepath.Base(path)))
	}
	if err == nil && device == manifest.CUDA {
		err = useCUDA(options)
	}
	if err != nil {
		return nil, err
	}
	native, err := ort.NewDynamicAdvancedSession(path, sig.Inputs, sig.Outputs, options)
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime %s cannot load %s on %s (%w); install the model again with `ragrev-lsp model pull`", ort.GetVersion(), path, device, err)
	}
	return &session{native, sig.Inputs, device, m.Forms[device].Half}, nil
}

var cudaOptions = map[string]string{
	// By default, single precision is rounded to 10 bits before it is multiplied.
	"use_tf32": "0",
	// The runtime's own flash (1), efficient (2) and plain (16) attention, on every
	// GPU. The default on the newest is cuDNN's, which is planned anew for each shape.
	"sdpa_kernel": "19",
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err == nil {
		defer destroy(cuda)
		if err = cuda.Update(cudaOptions); err == nil {
			err = options.AppendExecutionProviderCUDA(cuda)
		}
	}
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "not enabled in this build"), missingProvider(err.Error()):
		return errors.New("this ONNX Runtime library has no CUDA provider")
	}
	// The loader's own words come last, after the runtime's source lines.
	if _, cause, ok := strings.Cut(err.Error(), " with error: "); ok {
		return fmt.Errorf("CUDA is not usable: %s; put the libraries of CUDA and cuDNN on the library path", strings.TrimSpace(cause))
	}
	return fmt.Errorf("CUDA is not usable: %w", err)
}

// missingProvider recognises the loader's complaint about the provider itself,
// as opposed to one about a CUDA library that the provider needs.
func missingProvider(message string) bool {
	return strings.Contains(message, "providers_cuda.so: cannot open shared object file")
}

// run executes the graph, and interrupts it when ctx ends.
func (s *session) run(ctx context.Context, inputs, outputs []ort.Value) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	defer destroy(options)
	terminated := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(terminated)
		_ = options.Terminate() // at worst, the run goes on to its end
	})
	err = s.native.RunWithOptions(inputs, outputs, options)
	if !stop() {
		<-terminated // the options must outlive that call
		return ctx.Err()
	}
	return err
}

// destroy frees native memory. It fails only for what was never allocated.
func destroy(native interface{ Destroy() error }) { _ = native.Destroy() }

// A scope creates tensors over Go slices and frees them together. It keeps the
// first error, which must be checked before any of them is used.
type scope struct {
	values []ort.Value
	err    error
}

func tensor[T ort.TensorData](s *scope, data []T, dims ...int) ort.Value {
	return s.keep(ort.NewTensor(int64s(dims), data))
}

func (s *scope) keep(t ort.Value, err error) ort.Value {
	if err != nil {
		s.err = cmp.Or(s.err, err)
		return nil
	}
	s.values = append(s.values, t)
	return t
}

func (s *scope) free() {
	for _, v := range s.values {
		destroy(v)
	}
	*s = scope{}
}
