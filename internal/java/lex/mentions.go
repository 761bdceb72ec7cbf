package lex

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

var (
	link = lazy.Regexp(`https?://\S+`)
	name = lazy.Regexp(`[\pL_$][\pL\pN_$]*`)
	// marked matches what prose sets off as code: in backticks, a quoted word, or a call.
	marked = lazy.Regexp("`[^`]+`" + `|\B["'“‘][\pL\pN_$.]+["'”’]\B|[\pL\pN_$.]+\(`)
)

// Mentions returns the identifiers that a comment in prose names: those set off
// as code, and those that no ordinary word is spelled like. Keywords are left out.
func Mentions(prose string) []string {
	prose = link().ReplaceAllString(prose, " ")
	if !strings.Contains(prose, "`") {
		prose = strings.ReplaceAll(prose, "(s) ", "s ") // a plural, not a call
	}
	var found []string
	add := func(word string) {
		if !IsKeyword(word) && !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	for _, code := range marked().FindAllString(prose, -1) {
		for _, word := range name().FindAllString(code, -1) {
			add(word)
		}
	}
	for _, word := range name().FindAllString(prose, -1) {
		if isCompound(word) {
			add(word)
		}
	}
	return found
}

// isCompound reports whether a word is like readLine, ArrayList or MAX_SIZE.
// An acronym, or its plural, is not.
func isCompound(word string) bool {
	if strings.Contains(strings.Trim(word, "_"), "_") {
		return true
	}
	word = strings.TrimSuffix(word, "s")
	return strings.ContainsFunc(word, unicode.IsLower) && strings.LastIndexFunc(word, unicode.IsUpper) > 0
}
