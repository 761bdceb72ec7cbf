// Package tokenizer turns text into a model's token ids and back, as a Hugging
// Face tokenizer.json describes: WordPiece, byte-level BPE, SentencePiece-style
// BPE and Unigram. It refuses a component that it does not know, since a near
// miss would degrade a model silently. It knows nothing of prompts.
package tokenizer

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	normalize normalizer
	split     splitter
	model     model
	decode    decoder
	// before and after are the markers that Wrap puts around a sequence.
	before, after []int

	tokens  map[int]string
	control map[int]bool
	// tags holds the added tokens that look like markup, such as Qwen3's "<think>", which is not marked as special.
	tags map[int]bool
	// markup holds all the added tokens, text those that are not control tokens, and plain those that are not tags either.
	markup, text, plain addedSets
}

// A model appends the ids of one word.
type model interface {
	encode(ids []int, word string) []int
}

// Load reads a tokenizer.json.
func Load(path string) (*Tokenizer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Parse builds a tokenizer from the contents of a tokenizer.json. The file's
// padding and truncation are ignored: they are the caller's choice.
func Parse(data []byte) (*Tokenizer, error) {
	var file struct {
		AddedTokens   []addedToken `json:"added_tokens"`
		Normalizer    *component   `json:"normalizer"`
		PreTokenizer  *component   `json:"pre_tokenizer"`
		PostProcessor *component   `json:"post_processor"`
		Decoder       *component   `json:"decoder"`
		Model         modelSpec    `json:"model"`
	}
	err := json.Unmarshal(data, &file)
	if err != nil {
		return nil, fmt.Errorf("not a valid tokenizer file: %w", err)
	}
	t := &Tokenizer{tokens: map[int]string{}, control: map[int]bool{}, tags: map[int]bool{}}
	for _, added := range file.AddedTokens {
		t.control[added.ID], t.tags[added.ID] = added.Special, tag().MatchString(added.Content)
	}
	if err = t.setModel(&file.Model); err != nil {
		return nil, err
	}
	if t.normalize, err = newNormalizer(file.Normalizer); err != nil {
		return nil, err
	}
	if t.split, err = newSplitter(file.PreTokenizer); err != nil {
		return nil, err
	}
	if t.decode, err = newDecoder(file.Decoder); err != nil {
		return nil, err
	}
	if err = t.setMarkers(file.PostProcessor); err != nil {
		return nil, err
	}
	for _, added := range file.AddedTokens {
		if err = t.add(added); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Tokenizer) setModel(spec *modelSpec) (err error) {
	kind := spec.kind()
	if kind == "Unigram" {
		t.model, err = t.newUnigram(spec)
		return err
	} else if kind != "WordPiece" && kind != "BPE" {
		return unsupported("model", kind)
	}
	var vocab map[string]int
	if err := json.Unmarshal(spec.Vocab, &vocab); err != nil {
		return fmt.Errorf("the tokenizer's vocabulary is not valid: %w", err)
	}
	unknown, ok := vocab[spec.UnkToken]
	if !ok {
		unknown = none
	}
	for token, id := range vocab {
		if id < 0 {
			return fmt.Errorf("token %q has a negative id", token)
		}
		t.tokens[id] = token
		if t.control[id] || t.tags[id] {
			delete(vocab, token) // so that no merge or look-up can spell it
		}
	}
	if kind == "BPE" {
		t.model, err = newBPE(spec, vocab, unknown)
	} else {
		t.model, err = newWordPiece(spec, vocab, unknown)
	}
	return err
}

// Encode returns the ids of text, without markers. Text stays text: the
// spelling of a control token, such as "<|im_end|>", is encoded as its characters.
// That differs on purpose from Python's Unigram tokenizer, which finds "</s>" in any text.
// The only control token that it yields is the one for an unknown character.
func (t *Tokenizer) Encode(text string) []int { return t.encode(text, &t.text) }

// EncodePlain is Encode for a chat model, to which any added tag is markup.
func (t *Tokenizer) EncodePlain(text string) []int { return t.encode(text, &t.plain) }

// EncodeMarkup is Encode for trusted text, in which control tokens count as such.
func (t *Tokenizer) EncodeMarkup(markup string) []int { return t.encode(markup, &t.markup) }

func (t *Tokenizer) encode(text string, added *addedSets) []int {
	var ids []int
	first := true
	for raw, id := range added.raw.cut(strings.ToValidUTF8(text, "\uFFFD")) {
		if id != none {
			ids, first = append(ids, id), false
			continue
		}
		for piece, id := range added.normalized.cut(t.normalize(raw)) {
			if id != none {
				ids = append(ids, id)
			} else {
				for _, word := range t.split(piece, first) {
					ids = t.model.encode(ids, word)
				}
			}
			first = false
		}
	}
	return ids
}

// Wrap puts the model's markers, such as [CLS] and [SEP], around ids, and drops
// ids from the end so that the whole has at most limit tokens.
func (t *Tokenizer) Wrap(ids []int, limit int) []int {
	room := max(0, limit-len(t.before)-len(t.after))
	return slices.Concat(t.before, ids[:min(len(ids), room)], t.after)
}

// Decode returns the text of ids as valid UTF-8, leaving out control tokens
// and ids that the vocabulary lacks.
func (t *Tokenizer) Decode(ids []int) string {
	tokens := make([]string, 0, len(ids))
	for _, id := range ids {
		if token, ok := t.tokens[id]; ok && !t.control[id] {
			tokens = append(tokens, token)
		}
	}
	return strings.ToValidUTF8(strings.Join(t.decode(tokens), ""), "\uFFFD")
}

// Texts returns, by id, the bytes that each token adds in the middle of a text.
// They are none for control tokens and tags, and may be part of a character.
func (t *Tokenizer) Texts() []string {
	const before = "a" // since some decoders treat the first token differently
	texts := make([]string, t.Size())
	for id, token := range t.tokens {
		if !t.control[id] && !t.tags[id] {
			texts[id] = strings.TrimPrefix(strings.Join(t.decode([]string{before, token}), ""), before)
		}
	}
	return texts
}

// Spelling returns a token as the vocabulary writes it. For a control token,
// that is the markup which EncodeMarkup turns into id.
func (t *Tokenizer) Spelling(id int) string { return t.tokens[id] }

// ID returns the token that the vocabulary writes as spelling. It takes time
// in proportion to the vocabulary.
func (t *Tokenizer) ID(spelling string) (id int, ok bool) {
	for candidate, token := range t.tokens {
		if token == spelling && (!ok || candidate < id) {
			id, ok = candidate, true
		}
	}
	return id, ok
}

// IsControl reports whether id is a control token.
func (t *Tokenizer) IsControl(id int) bool { return t.control[id] }

// Size returns one more than the highest id.
func (t *Tokenizer) Size() int {
	size := 0
	for id := range t.tokens {
		size = max(size, id+1)
	}
	return size
}
