package syntax

import "github.com/ragrev/ragrev-lsp/internal/base/text"

// Remember returns what compute gave when a file was first asked about a key. Each
// question has a type of its own for its keys. The caller must not change the answer.
func Remember[Key comparable, Answer any](f *File, key Key, compute func() Answer) Answer {
	table := (*Key)(nil) // which stands for its type
	answers, _ := f.remembered[table].(map[Key]remembered[Answer])
	if answers == nil {
		if answers = map[Key]remembered[Answer]{}; f.remembered == nil {
			f.remembered = map[any]any{}
		}
		f.remembered[table] = answers
	}
	known, isKnown := answers[key]
	if !isKnown {
		known.reach = f.Reach(func() { known.answer = compute() })
		answers[key] = known
	}
	f.Look(known.reach)
	return known.answer
}

type remembered[Answer any] struct {
	answer Answer
	reach  text.Span
}
