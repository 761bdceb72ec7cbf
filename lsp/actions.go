package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

const (
	kindFix    = protocol.CodeActionKindQuickFix
	kindFixAll = protocol.CodeActionKindSourceFixAll + ".ragrev"
)

func (s *server) codeAction(params *protocol.CodeActionParams) (answer, error) {
	snap := s.snapshotOf(params.TextDocument.URI)
	if snap != nil && len(params.Context.Only) == 0 { // else it is about the whole file, as on saving
		s.guessCursor(snap.doc, params.Range.Start)
	}
	return about(snap, func(ctx context.Context, a *analysis) (any, error) {
		actions, err := s.actions(ctx, a, params)
		if err != nil || s.client.can.actions {
			return actions, err
		}
		commands := []protocol.Command{}
		for _, action := range actions {
			if action.Edit == nil {
				commands = append(commands, action.Command)
			}
		}
		return commands, nil
	}), nil
}

func (s *server) actions(ctx context.Context, a *analysis, params *protocol.CodeActionParams) (_ []protocol.CodeAction, err error) {
	only := params.Context.Only
	wants := func(kind protocol.CodeActionKind) bool {
		return slices.ContainsFunc(only, func(want protocol.CodeActionKind) bool {
			return want == kind || strings.HasPrefix(string(kind), string(want)+".")
		})
	}
	// Whole lines, since a terminal editor's cursor is seldom on the underline itself.
	asked := s.client.span(a.lines, params.Range)
	asked = text.Span{Start: a.lines.Span(a.lines.Line(asked.Start)).Start, End: a.lines.Span(a.lines.Line(asked.End)).End}
	if wants(kindFixAll) {
		a, err = a.withFixes()
	} else {
		a, err = a.withFixesIn(asked)
	}
	if err != nil {
		return nil, err
	}
	actions, marks := []protocol.CodeAction{}, a.marks()
	edits, fixes := combineFixes(marks)
	fixAll := func(kind protocol.CodeActionKind) protocol.CodeAction {
		return protocol.CodeAction{Title: fmt.Sprintf("Apply all review fixes in this file (%d)", fixes), Kind: &kind, Edit: s.edit(a, edits)}
	}
	if fixes > 0 && wants(kindFixAll) {
		actions = append(actions, fixAll(kindFixAll))
	}
	var teach []protocol.CodeAction
	if len(only) == 0 || wants(kindTeach) {
		teach = s.teachAction(a, params)
	}
	if len(only) > 0 && !wants(kindFix) {
		return append(actions, teach...), nil
	}

	here := slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return !touches(m.Span, asked) })
	var others []protocol.CodeAction
	for _, m := range here {
		action := protocol.CodeAction{Kind: new(kindFix), Diagnostics: []protocol.Diagnostic{s.diagnostic(a.doc.uri, a.lines, m)}}
		if edits := a.fixOf(ctx, m.Finding); len(edits) > 0 {
			fix := action
			fix.Title, fix.Edit, fix.IsPreferred = "Fix: "+notice(plainLine(m.Message, 70)), s.edit(a, edits), new(true)
			if m.Caution != "" { // an editor may apply a preferred fix unseen
				fix.Title, fix.IsPreferred = "Suggestion: "+notice(plainLine(m.Message, 40))+" — "+notice(plainLine(m.Caution, 160)), nil
			}
			actions = append(actions, fix)
		}
		for _, command := range s.commandsFor(a, m) {
			if len(here) > 1 {
				command.Title += ": " + notice(plainLine(m.Message, 40))
			}
			action.Title, action.Command = command.Title, command
			others = append(others, action)
		}
	}
	if fixes > 1 && slices.ContainsFunc(here, mark.HasAutomaticFix) {
		actions = append(actions, fixAll(kindFix))
	}
	return append(append(actions, others...), teach...), nil
}

// commandsFor returns what can be done with a finding, its fix aside.
func (s *server) commandsFor(a *analysis, m mark) []protocol.Command {
	target := arguments{URI: string(a.doc.uri), ID: m.ID, Position: new(s.client.position(a.lines, m.Span.Start))}
	commands := []protocol.Command{target.command("Show the evidence", commandShowEvidence), target.command("Dismiss", commandDismiss)}
	if m.Kind == review.Lesson {
		commands = append(commands, target.command("Mute this lesson everywhere", commandMute))
	}
	return commands
}

// combineFixes returns the edits of all automatic fixes that do not clash, and how many
// fixes that is. An edit that several share, such as an import, is made once.
func combineFixes(marks []mark) (edits []text.Edit, fixes int) {
	var taken verify.Footprints
	for _, m := range marks {
		if !m.HasAutomaticFix() || taken.Clashes(m.Footprint) {
			continue
		}
		fresh := slices.DeleteFunc(slices.Clone(m.Fix), func(e text.Edit) bool { return slices.Contains(edits, e) })
		clashes := slices.ContainsFunc(fresh, func(e text.Edit) bool {
			return slices.ContainsFunc(edits, func(made text.Edit) bool { return clash(made, e) })
		})
		if len(fresh) > 0 && !clashes {
			edits, fixes = append(edits, fresh...), fixes+1
			taken.Add(m.Footprint)
		}
	}
	slices.SortStableFunc(edits, func(a, b text.Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
	})
	return edits, fixes
}

// clash reports whether two edits cannot both be made. Words put in at one place,
// such as modifiers, may need an order; whole lines, such as imports, do not.
func clash(a, b text.Edit) bool {
	isLines := func(e text.Edit) bool { return strings.Trim(e.Text, "\r\n") != e.Text }
	anyOrder := isLines(a) && isLines(b) && a.Span == b.Span
	return a.Span.Overlaps(b.Span) || a.Span.Start == b.Span.Start && !anyOrder
}

// edit names the document's version where it can, so that the editor refuses a stale fix.
func (s *server) edit(a *analysis, edits []text.Edit) *protocol.WorkspaceEdit {
	plain, versioned := make([]protocol.TextEdit, len(edits)), &protocol.TextDocumentEdit{}
	versioned.TextDocument.URI, versioned.TextDocument.Version = a.doc.uri, &a.version
	for i, e := range edits {
		plain[i] = protocol.TextEdit{Range: s.client.rangeOf(a.lines, e.Span), NewText: e.Text}
		versioned.Edits = append(versioned.Edits, &plain[i])
	}
	if s.client.can.versionedEdits {
		return &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{versioned}}
	}
	return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{a.doc.uri: plain}}
}
