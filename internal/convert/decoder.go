package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/manifest"
	"github.com/ragrev/ragrev-lsp/internal/onnx"
	"github.com/ragrev/ragrev-lsp/internal/progress"
)

const weightsFile = graphFile + ".data"

// The budgets of a model that was not fine-tuned. Reading the prompt is most
// of a draft's time, so the first is set by patience, not by the model.
const (
	inputTokens  = 768
	outputTokens = 64
)

// answerCue follows the paper's prompt in a model that has no encoder to mark where it ends.
const answerCue = "\nReview comment:\n"

var precisionBits = map[string]int{"int4": 4, "int8": 8, "fp32": 32}

var shardName = regexp.MustCompile(`^model-\d+-of-(\d+)\.safetensors$`)

// shards returns the files of weights. Their names say how many there must
// be, so the index file is not needed.
func shards(available []string) ([]string, error) {
	if whole := among(available, "model.safetensors"); len(whole) > 0 {
		return whole, nil
	}
	files := slices.DeleteFunc(slices.Clone(available), func(name string) bool { return !shardName.MatchString(name) })
	if len(files) == 0 {
		return nil, errors.New("the model has no model.safetensors; choose a copy of it with weights in that format")
	}
	for _, name := range files {
		if want, _ := strconv.Atoi(shardName.FindStringSubmatch(name)[1]); want != len(files) {
			return nil, fmt.Errorf("%s is one of %d shards, but the model has %d; download it again", name, want, len(files))
		}
	}
	slices.Sort(files)
	return files, nil
}

func decoderNeeds(config []byte, available []string) ([]string, error) {
	if _, err := onnx.ParseLlama(config); err != nil {
		return nil, err
	}
	weights, err := shards(available)
	return append(among(available, tokenizerConfigFile, templateFile, generationFile, promptFile), weights...), err
}

func (j *job) describeDecoder() error {
	llama, err := onnx.ParseLlama(j.config)
	if err != nil {
		return err
	}
	if err := j.checkVocabulary(llama.Vocab); err != nil {
		return err
	}
	g, err := j.newGenerator(Prompt{manifest.PromptChat, generate.Pair, min(inputTokens, llama.Positions-outputTokens), outputTokens})
	if err != nil {
		return err
	}
	if total := g.InputTokens + g.OutputTokens; total > llama.Positions {
		return fmt.Errorf("the input and output budgets come to %d tokens, and the model has room for %d; lower them", total, llama.Positions)
	}
	g.Shape = manifest.Shape{Vocab: llama.Vocab, Layers: llama.Layers, KVHeads: llama.KVHeads, HeadSize: llama.HeadSize}
	j.manifest.Role, j.manifest.Generator = manifest.RoleGenerator, g
	if g.Prompt == manifest.PromptPaper {
		g.Prefix, g.Suffix = j.startMarker(), answerCue
	} else if err := j.setChat(g); err != nil {
		return err
	}
	return j.addStops(g)
}

func (j *job) writeDecoder() error {
	llama, err := onnx.ParseLlama(j.config)
	if err != nil {
		return err
	}
	return j.writeGraph("int8", llama.Convert)
}

// setForm records the one graph that serves both devices: the runtime places
// each operator where it has a kernel.
func (j *job) setForm(form manifest.Form) {
	j.manifest.Forms = map[string]manifest.Form{manifest.CPU: form, manifest.CUDA: form}
}

// writeGraph converts the checkpoint's weights, by default to the given precision.
func (j *job) writeGraph(precision string, build func(context.Context, *onnx.Checkpoint, onnx.Output) ([]byte, error)) error {
	precision = cmp.Or(j.info.Precision, precision)
	bits, ok := precisionBits[precision]
	if !ok {
		return fmt.Errorf("precision %q is not one of int4, int8 and fp32", precision)
	}
	j.setForm(manifest.Form{File: graphFile, Precision: precision})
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
	var graph []byte
	err = j.write(weightsFile, func(w io.Writer) (err error) {
		graph, err = build(j.ctx, checkpoint, onnx.Output{Bits: bits, Weights: w, WeightsName: weightsFile, Progress: task.Add})
		return err
	})
	if err != nil {
		return err
	}
	return j.write(graphFile, func(w io.Writer) error {
		_, err := w.Write(graph)
		return err
	})
}
