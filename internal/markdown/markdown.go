// Package markdown puts text that people or models wrote into Markdown, so that it stays text.
package markdown

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/text"
)

// Fence returns a run of at least some backticks that content does not hold.
func Fence(content string, least int) string {
	run := 0
	for i := range len(content) {
		if run++; content[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Block returns a code block, with its last line ended.
func Block(language, content string) string {
	content = text.Printable(content)
	ticks := Fence(content, 3)
	return ticks + language + "\n" + content + "\n" + ticks + "\n"
}

// Escape returns one line with a backslash before everything that could be
// read as markup, or as a link or a mention.
func Escape(s string) string {
	var out strings.Builder
	s = text.OneLine(s, len(s)+1)
	for i, r := range s {
		if r == '.' && strings.EqualFold(s[max(i-3, 0):i], "www") || strings.ContainsRune("\\`*_[]<>&|~#!@:$", r) || i == 0 && strings.ContainsRune("-+=", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Prose is like Escape, but what stands between two backticks stays code.
func Prose(s string) string {
	parts := strings.Split(text.OneLine(s, len(s)+1), "`")
	var out strings.Builder
	for i, part := range parts {
		body := strings.TrimSpace(part)
		switch {
		case i%2 == 1 && i < len(parts)-1 && body != "" && !strings.HasSuffix(out.String(), "`"):
			out.WriteString("`" + part + "`")
		case i%2 == 1:
			out.WriteString("\\`" + strings.Replace(part, body, Escape(body), 1) + strings.Repeat("\\`", min(len(parts)-1-i, 1)))
		default:
			out.WriteString(strings.Replace(part, body, Escape(body), 1))
		}
	}
	return out.String()
}

// Link returns a link to a web address, or with none the label alone.
func Link(label, address string) string {
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return Escape(label)
	}
	if label == "" {
		label = "the thread"
	}
	safe := strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C", " ", "%20").Replace(text.OneLine(address, len(address)+1))
	return "[" + Escape(label) + "](<" + safe + ">)"
}
