package convert

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/onnx"
)

// GenAIFile marks a folder in the layout of onnxruntime-genai. Its graph is installed as it is.
const GenAIFile = "genai_config.json"

// maxDimension bounds each number of a shape, for which memory is set aside.
const maxDimension = 1 << 20

var graphName = lazy.Regexp(`^\w[\w.-]*\.onnx$`)

const otherBuild = "choose a text model that was built for the CPU or for CUDA with the usual options"

// genAIConfig is the part of GenAIFile that matters here.
type genAIConfig struct {
	Model struct {
		Type    string
		Vocab   int    `json:"vocab_size"`
		Context int    `json:"context_length"`
		End     idList `json:"eos_token_id"`
		Decoder struct {
			Filename string
			Layers   int `json:"num_hidden_layers"`
			KVHeads  int `json:"num_key_value_heads"`
			HeadSize int `json:"head_size"`
			Inputs   map[string]string
			Pipeline any
		}
	}
	Search struct {
		SharesCache bool `json:"past_present_share_buffer"`
	}
}

func (c *genAIConfig) shape() manifest.Shape {
	d := c.Model.Decoder
	return manifest.Shape{Vocab: c.Model.Vocab, Layers: d.Layers, KVHeads: d.KVHeads, HeadSize: d.HeadSize}
}

// parseGenAI refuses what it can tell will not run, so that no weights are downloaded in vain.
func parseGenAI(data []byte) (*genAIConfig, error) {
	c := new(genAIConfig)
	content, _, err := text.Decode(data) // people do edit this file
	if err == nil {
		err = json.Unmarshal([]byte(content), c)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not valid: %w", GenAIFile, err)
	}
	d := c.Model.Decoder
	if d.Pipeline != nil {
		return nil, errors.New("the model is split into stages for an NPU; " + otherBuild)
	}
	known := []string{onnx.GenAITokens, onnx.GenAIMask, onnx.GenAIPositions, onnx.GenAIPastKey, onnx.GenAIPastValue}
	for _, name := range slices.Sorted(maps.Values(d.Inputs)) {
		if !slices.Contains(known, name) {
			return nil, unknownInput(name)
		}
	}
	for _, number := range []struct {
		name  string
		value int
	}{
		{"vocab_size", c.Model.Vocab}, {"context_length", min(c.Model.Context, maxDimension)},
		{"num_hidden_layers", d.Layers}, {"num_key_value_heads", d.KVHeads}, {"head_size", d.HeadSize},
	} {
		if number.value < 1 || number.value > maxDimension {
			return nil, fmt.Errorf("%s has no %s from 1 to %d", GenAIFile, number.name, maxDimension)
		}
	}
	if !c.Search.SharesCache {
		return nil, fmt.Errorf("the model cannot extend its cache in place (past_present_share_buffer in %s); %s", GenAIFile, otherBuild)
	}
	return c, nil
}

func unknownInput(name string) error {
	return fmt.Errorf("the model takes the input %q, which is not supported; %s", name, otherBuild)
}

// planGenAI is plan for the layout of onnxruntime-genai.
func planGenAI(config []byte, available []string) (architecture string, files []string, err error) {
	c, err := parseGenAI(config)
	if err != nil {
		return "", nil, err
	}
	graph := c.Model.Decoder.Filename
	if !graphName().MatchString(graph) {
		return "", nil, fmt.Errorf("the filename in %s is %q, which is not that of an .onnx file beside it", GenAIFile, graph)
	}
	if !slices.Contains(available, tokenizerFile) {
		return "", nil, errNoTokenizer
	}
	files = append(among(available, GenAIFile, tokenizerFile, tokenizerConfigFile, templateFile, promptFile), graph)
	// Only the graph knows the names of its weights, but these are the usual ones.
	for _, name := range available {
		if strings.HasPrefix(name, graph+".data") || strings.HasPrefix(name, graph+"_data") {
			files = append(files, name)
		}
	}
	return c.Model.Type, files, nil
}

func (j *job) describeGenAI() error {
	c, err := parseGenAI(j.config)
	if err != nil {
		return err
	}
	if err := j.describeAnyDecoder(c.shape(), c.Model.Context, c.Model.End); err != nil {
		return err
	}
	j.writeGraphs = func() error { return j.adoptGraph(c) }
	return nil
}

// adoptGraph checks the graph against its configuration, and copies it with its weights.
func (j *job) adoptGraph(c *genAIConfig) error {
	graph := c.Model.Decoder.Filename
	contents, err := onnx.Survey(manifest.Path(j.src, graph))
	if err != nil {
		return err
	}
	sig, err := onnx.Inspect(manifest.Path(j.src, graph))
	if err != nil {
		return err
	}
	about := &manifest.GenAI{
		Context:    c.Model.Context,
		Parameters: contents.Parameters,
		Positions:  slices.Contains(sig.Inputs, onnx.GenAIPositions),
		PadsMask:   contents.Operators["If"] > 0,
	}
	want := onnx.GenAISignature(c.Model.Decoder.Layers, about.Positions)
	if err := checkPorts(contents, want, c.shape()); err != nil {
		return err
	}
	for _, name := range sig.Inputs {
		if !slices.Contains(want.Inputs, name) {
			return unknownInput(name)
		}
	}
	logits, cache := contents.Ports[onnx.GenAILogits], contents.Ports[want.Outputs[1]]
	about.LastOnly, about.HalfLogits = logits.Dims[1] == 1, logits.Element == onnx.Half
	j.manifest.Generator.GenAI = about

	form := manifest.Form{File: graph, Precision: "fp32", Half: cache.Element == onnx.Half}
	if contents.Bits > 0 {
		form.Precision = fmt.Sprint("int", contents.Bits)
	} else if form.Half {
		form.Precision = "fp16"
	}
	if j.setForm(form); !form.Half { // CUDA has attention only in half precision
		delete(j.manifest.Forms, manifest.CUDA)
	}
	contents.External[graph] = 0
	return j.adoptFiles(contents.External)
}

func checkPorts(contents onnx.Contents, want onnx.Signature, shape manifest.Shape) error {
	if contents.Operators["GroupQueryAttention"] == 0 {
		return errors.New("the model's graph has no GroupQueryAttention; " + otherBuild)
	}
	for _, name := range slices.Concat(want.Inputs, want.Outputs) {
		elements, dims := []onnx.Element{onnx.Float, onnx.Half}, []int{0, shape.KVHeads, 0, shape.HeadSize}
		switch name {
		case onnx.GenAITokens, onnx.GenAIMask, onnx.GenAIPositions:
			elements, dims = []onnx.Element{onnx.Int64}, []int{0, 0}
		case onnx.GenAILogits:
			dims = []int{0, 0, shape.Vocab}
		}
		port, ok := contents.Ports[name]
		switch {
		case !ok:
			return fmt.Errorf("the model's graph has no %s; it and %s are not of the same model", name, GenAIFile)
		case !slices.Contains(elements, port.Element):
			return fmt.Errorf("the model's %s has a type that is not supported, such as bfloat16; %s", name, otherBuild)
		case !slices.EqualFunc(port.Dims, dims, func(a, b int) bool { return a == b || a == 0 || b == 0 }):
			return fmt.Errorf("the model's %s has the shape %v, not %v; its graph and %s are not of the same model", name, port.Dims, dims, GenAIFile)
		}
	}
	return nil
}

// adoptFiles installs files as they are, given the least size of each.
func (j *job) adoptFiles(sizes map[string]int64) error {
	names := slices.Sorted(maps.Keys(sizes))
	for _, name := range names {
		if !slices.Contains(j.files, name) {
			return fmt.Errorf("the model's graph needs the file %q, which is missing or not named after the graph, as in model.onnx.data", name)
		}
		info, err := os.Stat(manifest.Path(j.src, name))
		if err != nil {
			return err
		} else if info.Size() < sizes[name] {
			return fmt.Errorf("%s has %d bytes, and the model's graph needs %d; download it again", name, info.Size(), sizes[name])
		}
	}
	task := j.report.Start("Installing "+j.info.Name, progress.Unknown, progress.Items)
	defer task.Done()
	for _, name := range names {
		var err error
		if j.info.Disposable && os.Link(manifest.Path(j.src, name), manifest.Path(j.dst, name)) == nil {
			err = j.manifest.AddFile(j.dst, name)
		} else {
			err = j.copy(name, name)
		}
		if err = cmp.Or(err, j.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
