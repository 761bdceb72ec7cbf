package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/onnx"
)

var precisionBits = map[string]int{"int4": 4, "int8": 8, "fp32": 32}

var shardName = lazy.Regexp(`^model-\d+-of-(\d+)\.safetensors$`)

// weightsAnd returns the needs of a family that is converted from its weights, if parse accepts the config.
func weightsAnd[T any](parse func(config []byte) (T, error), optional ...string) func([]byte, []string) ([]string, error) {
	return func(config []byte, available []string) ([]string, error) {
		if _, err := parse(config); err != nil {
			return nil, err
		}
		weights, err := shards(available)
		return append(among(available, optional...), weights...), err
	}
}

// shards returns the files of weights. Their names say how many there must
// be, so the index file is not needed.
func shards(available []string) ([]string, error) {
	if whole := among(available, "model.safetensors"); len(whole) > 0 {
		return whole, nil
	}
	files := slices.DeleteFunc(slices.Clone(available), func(name string) bool { return !shardName().MatchString(name) })
	if len(files) == 0 {
		return nil, errors.New("the model has no model.safetensors; choose a copy of it with weights in that format")
	}
	for _, name := range files {
		if want, _ := strconv.Atoi(shardName().FindStringSubmatch(name)[1]); want != len(files) {
			return nil, fmt.Errorf("%s is one of %d shards, but the model has %d; download it again", name, want, len(files))
		}
	}
	slices.Sort(files)
	return files, nil
}

// setForm records a form that serves both devices.
func (j *job) setForm(form manifest.Form) {
	j.manifest.Forms = map[string]manifest.Form{manifest.CPU: form, manifest.CUDA: form}
}

// convertWeights converts the checkpoint's weights, by default to the given precision.
func (j *job) convertWeights(precision string, build func(context.Context, *onnx.Checkpoint, onnx.Output) (onnx.Graphs, error)) error {
	precision = cmp.Or(j.info.Precision, precision)
	bits, ok := precisionBits[precision]
	if !ok {
		return fmt.Errorf("precision %q is not one of int4, int8 and fp32", precision)
	}
	paths, err := shards(j.files)
	if err != nil {
		return err
	}
	for i, name := range paths {
		paths[i] = manifest.Path(j.src, name)
	}
	checkpoint, err := onnx.OpenCheckpoint(paths...)
	if err != nil {
		return err
	}
	defer func() { _ = checkpoint.Close() }()

	task := j.report.Start("Converting "+j.info.Name, checkpoint.Size(), progress.Bytes)
	defer task.Done()
	var graphs onnx.Graphs
	var buildErr error // which is about the checkpoint, not the file being written
	err = j.write(weightsFile, func(w io.Writer) error {
		graphs, buildErr = build(j.ctx, checkpoint, onnx.Output{Bits: bits, Weights: w, WeightsName: weightsFile, Progress: task.Add})
		return buildErr
	})
	if err = cmp.Or(buildErr, err); err != nil {
		return err
	}
	form := manifest.Form{File: graphFile, Precision: precision}
	if graphs.Encoder != nil {
		form.Encoder = encoderFile
		if err := j.writeBytes(encoderFile, graphs.Encoder); err != nil {
			return err
		}
	}
	j.setForm(form)
	if graphs.Half != nil {
		j.manifest.Forms[manifest.CUDA] = manifest.Form{File: halfFile, Precision: precision, Half: true}
		if err := j.writeBytes(halfFile, graphs.Half); err != nil {
			return err
		}
	}
	return j.writeBytes(graphFile, graphs.Main)
}

func (j *job) writeBytes(name string, data []byte) error {
	return j.write(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
