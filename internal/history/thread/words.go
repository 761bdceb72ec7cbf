package thread

import (
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

var (
	notWord = lazy.Regexp(`[^\pL\pN'+?]+`)
	praise  = lazy.Regexp(func() string {
		const (
			warm = `nice|nicely|great|good|cool|neat|awesome|excellent|perfect|lovely|love|beautiful|elegant|clever|sweet|yay|wow|` +
				`thanks|thank|thx|ty|kudos|lgtm|sgtm|\+1|ack|acknowledged|ok|okay|done|fixed|agree|agreed|fine`
			filler = `very|really|so|much|a|an|the|this|that|that's|it|it's|is|i|you|me|to|for|one|looks?|now|here|job|work|catch|find|idea|point|` +
				`test|tests|cleanup|refactoring|improvement|change|stuff|well|oh|ah|indeed|lot|adding|fixing|doing|spot|approach|solution`
			word = `(?:` + warm + `|` + filler + `)`
		)
		return `^(?:` + word + ` )*(?:` + warm + `|i like)(?: ` + word + `)*$`
	}())
	smiles     = lazy.Regexp(`^(?:\s|[:;]-?[)D]|:(?:\+1|thumbsup|heart|tada|clap|smile):|[👍👏🎉❤💯🙏🚀😀😊🙂✅\x{fe0f}\x{1f3fb}-\x{1f3ff}])+$`)
	suggestion = lazy.Regexp("(?m)^[ \t]*(`{3,})suggestion(?::-(\\d{1,3})\\+(\\d{1,3}))?[ \t]*\n")
)

// IsPraise reports whether a comment only praises, thanks or acknowledges.
func IsPraise(comment string) bool {
	return smiles().MatchString(comment) ||
		len(comment) < 200 && praise().MatchString(strings.TrimSpace(notWord().ReplaceAllString(strings.ToLower(comment), " ")))
}

// A SuggestionBlock is a reviewer's replacement for the commented lines.
type SuggestionBlock struct {
	Code string
	// Above and Below extend the replaced lines, in GitLab's form of the block.
	Above, Below int
	// Ranged says that the block gave Above and Below.
	Ranged bool
}

// CutSuggestion splits a comment into its prose and its first suggestion block, if any.
func CutSuggestion(comment string) (prose string, block *SuggestionBlock) {
	at := suggestion().FindStringSubmatchIndex(comment)
	if at == nil {
		return comment, nil
	}
	block = &SuggestionBlock{Ranged: at[4] >= 0}
	if block.Ranged {
		block.Above, _ = strconv.Atoi(comment[at[4]:at[5]]) // the pattern allows only digits
		block.Below, _ = strconv.Atoi(comment[at[6]:at[7]])
	}
	fence, end := comment[at[2]:at[3]], at[1]
	for line := range strings.Lines(comment[at[1]:]) {
		if end += len(line); strings.HasPrefix(strings.TrimSpace(line), fence) {
			break
		}
		block.Code += line
	}
	block.Code = strings.TrimSuffix(block.Code, "\n")
	return strings.TrimSpace(comment[:at[0]] + comment[end:]), block
}
