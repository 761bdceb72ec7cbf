package review

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// exampleSource is the Source of evidence that is no thread.
const exampleSource = "repository"

// evidenceOf returns a rule's threads, and then its examples.
func evidenceOf(ctx context.Context, x *index.Index, rule *lesson.Rule) ([]Evidence, error) {
	var all []Evidence
	for _, id := range rule.Threads {
		t, err := x.Thread(ctx, id)
		if err != nil {
			return nil, err
		} else if t != nil {
			all = append(all, NewEvidence(t))
		}
	}
	for _, example := range rule.Examples {
		all = append(all, exampleEvidence(example, x.Reading))
	}
	return all, nil
}

// exampleEvidence links an edit to its commit, and other code to its line. The reading may be nil.
func exampleEvidence(example lesson.Example, reading *store.Reading) Evidence {
	e := Evidence{
		IsExample: true, Comment: example.Note, Date: example.Date, Source: exampleSource, Path: example.Path, Line: example.Line, Commit: example.Commit,
		Before: example.After,
	}
	if example.Before != "" {
		e.Before, e.After, e.Changed = example.Before, example.After, true
	}
	indent := text.CommonIndent(e.Before + "\n" + e.After)
	e.Before, e.After = shorten(text.Unindent(e.Before, indent)), shorten(text.Unindent(e.After, indent))
	if reading == nil {
		return e
	}
	page := reading.FilePage
	if example.Commit != "" && (e.Changed || page == "" || example.Path == "") {
		page = reading.CommitPage
	} else if example.Path == "" {
		return e
	}
	e.URL = webLink(strings.NewReplacer(
		"{commit}", url.PathEscape(cmp.Or(example.Commit, reading.Commit)),
		"{path}", (&url.URL{Path: example.Path}).EscapedPath(),
		"{line}", strconv.Itoa(max(example.Line, 1)),
	).Replace(page))
	return e
}

// webLink returns "" for anything but an http or https link.
func webLink(address string) string {
	if link, err := url.Parse(address); err == nil && (link.Scheme == "https" || link.Scheme == "http") {
		return link.String()
	}
	return ""
}

// Place says where an example is, as in "as in Cart.java:12" or "commit 1f0c2ab9, Cart.java". It is empty for a thread.
func (e Evidence) Place() string {
	if !e.IsExample {
		return ""
	}
	file := strings.TrimPrefix(path.Base(e.Path), ".")
	if e.Line > 0 && file != "" {
		file += ":" + strconv.Itoa(e.Line)
	}
	switch {
	case e.Changed && e.Commit != "":
		return strings.TrimSuffix(fmt.Sprintf("commit %.8s, %s", e.Commit, file), ", ")
	case file == "":
		return "an example"
	case e.Changed:
		return file
	}
	return "as in " + file
}

// HasReadRepository reports whether the team's memory has lessons from its code and commits.
func (e *Engine) HasReadRepository(ctx context.Context) bool {
	defer e.acquireIndex(ctx)()
	return e.team != nil && e.team.Reading != nil
}
