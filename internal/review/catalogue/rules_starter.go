package catalogue

import "slices"

// What a team's lessons may say too.
const (
	closeResources  = "Open streams, readers and other resources in a try-with-resources."
	noUnusedImports = "Leave no unused imports."
)

type starterInstruction struct{ id, text string }

// starterInstructions are the starter lessons that new code is likeliest to break, in that order, as a model judged it.
// A lesson's own message speaks of code that was found, and cannot stand before any is written.
var starterInstructions = []starterInstruction{
	{"f454ec99", closeResources},
	{"63b00c6a", "When a `catch` throws another exception, pass the caught one as its cause."},
	{"d3c39402", "Leave no `catch` empty: handle the exception, rethrow it, or say in a comment why it is safe to ignore."},
	{"4ef42d46", noUnusedImports},
	{"93e71a0f", "Pass a `Locale` to `toLowerCase` and `toUpperCase`."},
	{"d7dc6aaf", "Return an empty collection rather than null."},
	{"f20d8d80", "Outside tests, throw a specific exception rather than a plain `Exception`."},
	{"901e10a0", "In log calls, use `{}` placeholders rather than `+`."},
	{"c7dc3892", "Log or rethrow an exception; do not call `printStackTrace()`."},
	{"bd0a7c73", "Outside tests, do not call `get()` on an `Optional` that may be empty; say what should happen then."},
	{"290e67f8", "Give values to SQL as parameters of a `PreparedStatement`, never joined into its text."},
	{"b9978ee5", "Compare strings with `equals`, never `==` or `!=`."},
}

// starterRules returns those of starterInstructions that are in use, and that the team's lessons do not give already.
func starterRules(starter, team []applied) (rules []Rule) {
	for _, known := range starterInstructions {
		i := slices.IndexFunc(starter, func(a applied) bool { return a.ID == known.id })
		if i < 0 {
			continue
		}
		a := starter[i]
		if slices.ContainsFunc(team, func(own applied) bool { return own.SharesFix(a.Lesson) || instruction(own) == known.text }) {
			continue
		}
		r := Rule{ID: a.ID, Text: known.text, Category: a.Category, Starter: true}
		r.Before, r.After = smallExample([]applied{a})
		rules = append(rules, r)
	}
	return rules
}
