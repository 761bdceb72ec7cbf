package text

import "strings"

// These put text that people or models wrote into Markdown, so that it stays text.

// MarkdownFence returns a run of at least some backticks that content does not hold.
func MarkdownFence(content string, least int) string {
	run := 0
	for i := range len(content) {
		if run++; content[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// MarkdownBlock returns a code block, with its last line ended.
func MarkdownBlock(language, content string) string {
	content = Printable(content)
	ticks := MarkdownFence(content, 3)
	return ticks + language + "\n" + content + "\n" + ticks + "\n"
}

// MarkdownCode returns a code span of one line of code.
func MarkdownCode(code string) string {
	if ticks := MarkdownFence(code, 1); len(ticks) > 1 {
		return ticks + " " + code + " " + ticks
	}
	return "`" + code + "`"
}

// MarkdownEscape returns one line with a backslash before everything that could be
// read as markup, or as a link or a mention.
func MarkdownEscape(s string) string {
	var out strings.Builder
	s = OneLine(s, len(s)+1)
	for i, r := range s {
		endsWWW := r == '.' && strings.EqualFold(s[max(i-3, 0):i], "www")
		if endsWWW || strings.ContainsRune("\\`*_[]<>&|~#!@:$", r) || i == 0 && strings.ContainsRune("-+=", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// MarkdownProse is like MarkdownEscape, but what stands between two backticks stays code.
func MarkdownProse(s string) string {
	parts := strings.Split(OneLine(s, len(s)+1), "`")
	var out strings.Builder
	for i, part := range parts {
		body := strings.TrimSpace(part)
		switch {
		case i%2 == 1 && i < len(parts)-1 && body != "" && !strings.HasSuffix(out.String(), "`"):
			out.WriteString("`" + part + "`")
		case i%2 == 1:
			out.WriteString("\\`" + strings.Replace(part, body, MarkdownEscape(body), 1) + strings.Repeat("\\`", min(len(parts)-1-i, 1)))
		default:
			out.WriteString(strings.Replace(part, body, MarkdownEscape(body), 1))
		}
	}
	return out.String()
}

// MarkdownLink returns a link to a web address, or with none the label alone.
func MarkdownLink(label, address string) string {
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return MarkdownEscape(label)
	}
	if label == "" {
		label = "the thread"
	}
	safe := strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C", " ", "%20").Replace(OneLine(address, len(address)+1))
	return "[" + MarkdownEscape(label) + "](<" + safe + ">)"
}
