package report

import (
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// The results come first, so that they need not be kept until the rules are known.
const sarifOpening = `{
  "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
  "version": "2.1.0",
  "runs": [{
    "columnKind": "utf16CodeUnits",
    "newlineSequences": ["\r\n", "\n", "\r"],
    "results": [`

// An object is a part of a SARIF log.
type object = map[string]any

var sarifLevels = map[review.Severity]string{review.Hint: "note", review.Info: "note", review.Warning: "warning", review.Error: "error"}

// sarifFormat writes SARIF 2.1.0.
type sarifFormat struct {
	results list
	rules   map[string]object
}

func newSARIF(out io.Writer) *sarifFormat {
	return &sarifFormat{list{out: out, opening: sarifOpening, indent: "      "}, map[string]object{}}
}

func (s *sarifFormat) file(file *File) {
	// A colon in the first segment would be taken for the end of a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: file.Path}).EscapedPath(), ":", "%3A")
	artifact, fingerprint := object{"uri": uri, "uriBaseId": "%SRCROOT%"}, file.fingerprints()
	for _, f := range file.occurrences() {
		if s.rules[ruleOf(f)] == nil {
			s.rules[ruleOf(f)] = sarifRule(f)
		}
		result := object{
			"ruleId":              ruleOf(f),
			"level":               sarifLevels[f.Severity],
			"message":             sarifMessage(withSuggestion(text.OneLine(f.Message, maxMessage)+"\n"+note(f), "\n", f)),
			"locations":           []object{{"physicalLocation": object{"artifactLocation": artifact, "region": file.region(f.Span)}}},
			"fingerprints":        object{"ragrevPlace/v1": fingerprint(f.ID)},
			"properties":          object{"tags": []string{string(f.Category)}},
			"partialFingerprints": object{"ragrevId/v1": f.ID},
		}
		var replacements []object
		for _, edit := range f.Fix {
			replacements = append(replacements, object{"deletedRegion": file.region(edit.Span), "insertedContent": object{"text": edit.Text}})
		}
		fix := object{"artifactChanges": []object{{"artifactLocation": artifact, "replacements": replacements}}}
		if f.HasAutomaticFix() {
			result["fixes"] = []object{fix}
		} else if replacements != nil { // a program may apply all "fixes" unseen
			fix["description"] = sarifMessage(text.OneLine(f.Caution, maxMessage))
			result["properties"] = object{"tags": []string{string(f.Category)}, "suggestion": fix}
		}
		s.results.add(result)
	}
}

func (s *sarifFormat) end(summary Summary) {
	rules, notifications := []object{}, []object{}
	for _, id := range slices.Sorted(maps.Keys(s.rules)) {
		rules = append(rules, s.rules[id])
	}
	for _, warning := range summary.Warnings {
		notifications = append(notifications, object{"level": "warning", "message": sarifMessage(text.Printable(warning))})
	}
	s.results.end()
	fmt.Fprintf(s.results.out, ",\n    \"tool\": %s,\n    \"invocations\": %s\n  }]\n}\n",
		marshal(object{"driver": object{"name": "ragrev-lsp", "rules": rules}}, "    "),
		marshal([]object{{"executionSuccessful": true, "toolExecutionNotifications": notifications}}, "    "))
}

// sarifRule describes a rule by its first finding.
func sarifRule(f review.Finding) object {
	rule := object{"id": ruleOf(f)}
	title, help := text.OneLine(f.Message, maxMessage), origin(f)
	switch f.Kind {
	case review.Lesson:
		rule["properties"] = object{"tags": []string{string(f.Category)}} // GitHub filters by the rule's tags
	case review.Precedent:
		title, help = "A past comment on similar code", "Each finding cites the review that it comes from."
	case review.Draft:
		title, help = "A generated comment", "A model wrote it. It may be wrong."
	}
	rule["shortDescription"], rule["fullDescription"], rule["help"] = sarifMessage(title), sarifMessage(title), sarifMessage(help)
	return rule
}

var (
	escapeLinks        = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace
	escapePlaceholders = strings.NewReplacer("{", "{{", "}", "}}").Replace
)

// sarifMessage keeps text from being read as a placeholder or a link.
func sarifMessage(s string) object {
	if strings.Contains(s, "](") {
		s = escapeLinks(s)
	}
	return object{"text": escapePlaceholders(s)}
}

func (f *File) region(span text.Span) object {
	at := f.rangeIn(span, text.UTF16)
	return object{"startLine": at.Line, "startColumn": at.Column, "endLine": at.EndLine, "endColumn": at.EndColumn}
}
