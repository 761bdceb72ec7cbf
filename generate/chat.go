package generate

import (
	"slices"
	"strings"
)

const instruction = "You review Java code. Similar code gets the same comment. Answer in one short sentence."

// The text around a method in a user's turn.
const (
	beforeCode = "```java\n"
	afterCode  = "\n```\nReview comment:"
)

// beforeComments introduces the exemplars of the singleton strategy.
const beforeComments = "Reviewers said this about similar code:\n"

// demonstrations show the form of an answer: without them, a small model
// describes the method or rewrites it. They are model-written.
var demonstrations = []Exemplar{
	{"int size(List<Item> items) {\nif (items == null) return -1;\nreturn items.size();\n}", "Consider returning 0 instead of -1 when `items` is null."},
	{"void save(Path file) {\ntry { write(file); } catch (IOException e) { }\n}", "Don't swallow `e`: log it or rethrow it."},
}

// A conversation encodes the turns of a chat.
type conversation struct {
	Tokenizer
	*Chat
}

func (c conversation) turn(t Turn, body ...[]int) []int {
	return slices.Concat(c.EncodeMarkup(t.Open), slices.Concat(body...), c.EncodeMarkup(t.Close))
}

// ask returns a user's turn: the notes, if any, and then the code.
func (c conversation) ask(notes, code []int) []int {
	return c.turn(c.User, notes, c.Encode(beforeCode), code, c.Encode(afterCode))
}

// exchange returns an exemplar as a question and its answer, or nil if that
// takes more than room tokens.
func (c conversation) exchange(e Exemplar, room int) []int {
	code, codeCut := encodeUpTo(c, compact(e.Code), room)
	comment, commentCut := encodeUpTo(c, oneLine(e.Comment), room)
	ids := slices.Concat(c.ask(nil, code), c.turn(c.Assistant, comment))
	if codeCut || commentCut || len(ids) > room {
		return nil
	}
	return ids
}

// note returns an exemplar's comment as an item of a list, or nil if that
// takes more than room tokens.
func (c conversation) note(e Exemplar, room int) []int {
	ids, cut := encodeUpTo(c, "- "+oneLine(e.Comment)+"\n", room)
	if cut {
		return nil
	}
	return ids
}

// chatPrompt passes over an exemplar that does not fit, since one long method
// would otherwise shut out all that rank below it. What never varies comes
// first, so that a model can keep that part of its cache.
func chatPrompt(tok Tokenizer, config Config, room int, code string, exemplars []Exemplar) Prompt {
	c := conversation{tok, config.Chat}
	head := c.turn(c.System, c.Encode(instruction))
	for _, e := range demonstrations {
		head = append(head, c.exchange(e, room/4)...)
	}
	cue := c.EncodeMarkup(c.Assistant.Open)
	room -= len(head) + len(c.ask(nil, nil)) + len(cue)

	limit := maxExemplars[config.Strategy]
	share := room
	if limit > 0 && len(exemplars) > 0 {
		share -= room / 3 // a long method must not crowd out every exemplar
	}
	method, cut := encodeUpTo(c, compact(code), share)
	if len(method) == 0 {
		return Prompt{}
	}
	room -= len(method)

	p := Prompt{Cut: cut}
	var shots, notes []int
	heading := c.Encode(beforeComments)
	for i, e := range exemplars {
		if len(p.Used) == limit {
			break
		}
		if strings.TrimSpace(e.Comment) == "" {
			continue
		}
		var ids []int
		if config.Strategy == Pair {
			ids = c.exchange(e, room-len(shots))
			shots = slices.Concat(ids, shots) // the best ends up next to the question, where it weighs most
		} else {
			ids = c.note(e, room-len(heading)-len(notes))
			notes = append(notes, ids...)
		}
		if len(ids) > 0 {
			p.Used = append(p.Used, i)
		}
	}
	if len(notes) > 0 {
		notes = slices.Concat(heading, notes)
	}
	p.Tokens = slices.Concat(head, shots, c.ask(notes, method), cue)
	return p
}

// compact drops indentation and blank lines, which cost tokens and say little.
func compact(code string) string {
	var lines []string
	for line := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
