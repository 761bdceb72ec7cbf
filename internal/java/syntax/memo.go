package syntax

// Remember returns what compute gave when a file was first asked about a key. Each
// question has a type of its own for its keys. The caller must not change the answer.
func Remember[Key comparable, Answer any](f *File, key Key, compute func() Answer) Answer {
	table := (*Key)(nil) // which stands for its type
	answers, _ := f.remembered[table].(map[Key]Answer)
	if answers == nil {
		if answers = map[Key]Answer{}; f.remembered == nil {
			f.remembered = map[any]any{}
		}
		f.remembered[table] = answers
	}
	answer, isKnown := answers[key]
	if !isKnown {
		answer = compute()
		answers[key] = answer
	}
	return answer
}
