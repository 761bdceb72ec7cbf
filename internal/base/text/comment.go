package text

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A CommentPart is a run of a reviewer's prose, or a block of code in it.
type CommentPart struct {
	Text   string
	IsCode bool
	// Language is the first word after a code block's fence, such as "suggestion".
	Language string
}

var openingFence = lazy.Regexp("^\\s*(```+|~~~+)\\s*(\\w*)[^`]*$")

// SplitComment returns a comment's prose and its code, be that fenced or indented,
// as printable text. A fence that is never closed ends with the comment.
func SplitComment(comment string) (parts []CommentPart) {
	lines := strings.Split(Printable(comment), "\n")
	isBlank := func(i int) bool { return i < 0 || strings.TrimSpace(lines[i]) == "" }
	isIndented := func(i int) bool { return strings.HasPrefix(lines[i], "    ") || strings.HasPrefix(lines[i], "\t") }
	proseStart := 0
	endProse := func(end int) {
		if prose := strings.TrimSpace(strings.Join(lines[proseStart:end], "\n")); prose != "" {
			parts = append(parts, CommentPart{Text: prose})
		}
	}
	for i := 0; i < len(lines); {
		fence := openingFence().FindStringSubmatch(lines[i])
		code, start, end := CommentPart{IsCode: true}, i, i+1
		var next int
		switch {
		case fence != nil:
			for end < len(lines) && !closesFence(lines[end], fence[1]) {
				end++
			}
			code.Language, start, next = strings.ToLower(fence[2]), i+1, min(end+1, len(lines))
		case isBlank(i-1) && !isBlank(i) && isIndented(i):
			for end < len(lines) && (isBlank(end) || isIndented(end)) {
				end++
			}
			next = end
		default:
			i++
			continue
		}
		endProse(i)
		code.Text = strings.TrimRight(Dedent(strings.Join(lines[start:end], "\n")), " \t\n")
		parts = append(parts, code)
		i, proseStart = next, next
	}
	endProse(len(lines))
	return parts
}

func closesFence(line, fence string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}

const codeSpanPattern = "``.+?``|`[^`]+`"

var (
	codeSpan = lazy.Regexp(codeSpanPattern)
	// word is a run of characters with no space outside its code spans.
	word = lazy.Regexp("(?:" + codeSpanPattern + "|[^ ])+")
	// decoration matches bold words and links, after the code spans in which they are neither.
	decoration = lazy.Regexp(codeSpanPattern + `|\B\*\*(\pL[^*]*[^* ])\*\*\B|!?\[([^\[\]]+)\]\((https?://[^ ()]+)\)`)
	// markup matches what some renderer would act on. An underscore inside a name is safe.
	markup = lazy.Regexp(`[\\` + "`" + `*\[\]<>&|~$@]|^#+$|(?:^|[^\pL\pN])_|_(?:$|[^\pL\pN])|://|(?i:www\.)`)
	// blockMarker matches a first word that would start a list, or underline a heading.
	blockMarker = lazy.Regexp(`^(?:[-+=:]+|\d+[.)])$`)
)

// QuoteCodeSpans puts code spans between quotation marks, for where no Markdown is rendered.
func QuoteCodeSpans(s string) string {
	return codeSpan().ReplaceAllStringFunc(s, func(span string) string { return "‘" + codeOf(span) + "’" })
}

// codeOf returns what a match of codeSpan holds.
func codeOf(span string) string {
	ticks := len(span) - len(strings.TrimPrefix(strings.TrimPrefix(span, "`"), "`"))
	return strings.TrimSpace(span[ticks : len(span)-ticks])
}

// MarkdownInline returns one line in which only code spans are markup. A word that could be read
// as any other becomes a code span, since some editors show the backslashes that escaping leaves.
func MarkdownInline(s string) string {
	s = decoration().ReplaceAllStringFunc(OneLine(s, len(s)+1), func(found string) string {
		switch match := decoration().FindStringSubmatch(found); {
		case match[1] != "":
			return match[1]
		case match[2] != "":
			return match[2] + " (" + match[3] + ")"
		}
		return found
	})
	words := word().FindAllString(s, -1)
	for i := range words {
		words[i] = inertWord(words[i])
	}
	if len(words) > 0 && blockMarker().MatchString(words[0]) {
		return words[0] + "\u00a0" + strings.Join(words[1:], " ")
	}
	return strings.Join(words, " ")
}

func inertWord(w string) string {
	spans, between := codeSpan().FindAllString(w, -1), codeSpan().Split(w, -1)
	var out strings.Builder
	for i, plain := range between {
		joinsSpans := plain == "" && i > 0 && i < len(spans) // whose backticks would run together
		if joinsSpans || markup().MatchString(plain) {
			return wordAsCode(w)
		}
		out.WriteString(plain)
		if i < len(spans) {
			code := codeOf(spans[i])
			if code == "" {
				return wordAsCode(w)
			}
			out.WriteString(MarkdownCode(code))
		}
	}
	return out.String()
}

// wordAsCode leaves the sentence's own punctuation outside the span.
func wordAsCode(w string) string {
	code := strings.TrimRight(w, ".,:?!")
	if strings.HasPrefix(code, "(") && strings.HasSuffix(code, ")") && strings.Count(code, "(") == 1 {
		return "(" + MarkdownCode(code[1:len(code)-1]) + w[len(code)-1:]
	}
	return MarkdownCode(code) + w[len(code):]
}

// MarkdownQuote returns prose as a block quote of MarkdownInline lines, with its last line not ended.
func MarkdownQuote(prose string) string {
	lines := strings.Split(Printable(prose), "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if quoted, isQuoted := strings.CutPrefix(line, "> "); isQuoted {
			line = "> " + MarkdownInline(quoted)
		} else if item, isItem := strings.CutPrefix(line, "* "); isItem {
			line = MarkdownInline("- " + item)
		} else {
			line = MarkdownInline(line)
		}
		if line != "" && i+1 < len(lines) && strings.TrimSpace(lines[i+1]) != "" {
			line += "  " // keeps the line break
		}
		lines[i] = "> " + line
	}
	return strings.Join(lines, "\n")
}
