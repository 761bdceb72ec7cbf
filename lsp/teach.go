package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/review/teach"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

const (
	kindTeach = protocol.CodeActionKindRefactor + ".ragrev.teach"
	rulePage  = "rule.md"
	// saveRule is the answer that confirms a rule.
	saveRule = "Save the rule"
)

// A teachResult is the answer to ragrev.teach.
type teachResult struct {
	// Path is that of the rule's file, from the root. Places is how many it flags.
	Path   string `json:"path"`
	Places int    `json:"places"`
	Saved  bool   `json:"saved"`
}

// earlierTexts returns what a document was before the user's edits, the latest first: as it is saved, as it was opened, and at the base.
func (a *analysis) earlierTexts() (texts []string) {
	if a.isFile {
		if saved, _, err := a.project.OnDisk(a.path).Decode(); err == nil {
			texts = append(texts, saved)
		}
	}
	if texts = append(texts, a.doc.opened); a.file.Old != nil {
		texts = append(texts, *a.file.Old)
	}
	return slices.Compact(texts)
}

// proposalAt returns the rule of the latest edit on a line.
func (a *analysis) proposalAt(line int) (*teach.Proposal, error) {
	var refusal error
	for _, earlier := range a.earlierTexts() {
		hunks := diff.Lines(earlier, a.lines.Content())
		if !slices.ContainsFunc(hunks, func(h diff.Hunk) bool { return h.OldEnd > h.Old && h.New <= line && line <= max(h.New, h.NewEnd-1) }) {
			continue
		}
		var teacher teach.Teacher
		teacher.ShowLine(a.path, earlier, a.lines.Content(), a.file.World, line)
		proposals, err := teacher.Proposals()
		if err == nil {
			return proposals[0], nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return nil, cmp.Or(refusal, fmt.Errorf("line %d has replaced no code; make the edit that the rule should ask for, and put the cursor on it", line+1))
}

// teachAction offers to make a rule, where one can be made. It is not worked out for a light bulb, which comes unasked.
func (s *server) teachAction(a *analysis, params *protocol.CodeActionParams) []protocol.CodeAction {
	if params.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic || !a.isFile {
		return nil
	}
	if _, err := a.proposalAt(a.lines.Line(s.client.offset(a.lines, params.Range.Start))); err != nil {
		return nil
	}
	command := arguments{URI: string(a.doc.uri), Position: &params.Range.Start}.command("Make a team rule of this edit…", commandTeach)
	return []protocol.CodeAction{{Title: command.Title, Kind: new(kindTeach), Command: command}}
}

// teach makes a rule of the edit at a position, shows what it would flag, and saves it if the user agrees.
func (s *server) teach(ctx context.Context, c call) (any, error) {
	a, offset, err := s.offsetOf(c)
	if err != nil {
		return nil, err
	} else if !a.isFile {
		return nil, errors.New("a rule belongs to a project; save the file in one first")
	}
	proposal, err := a.proposalAt(a.lines.Line(offset))
	if err != nil {
		return nil, err
	}
	r, err := teach.Complete(a.project.Workspace, *proposal.Rule, rules.Rule{Say: c.Words})
	if err != nil {
		return nil, err
	}
	searching, task := s.startTask(ctx, c.token, "Trying the rule")
	preview, err := teach.Survey(searching, a.project.Workspace, r, 5*teach.UsualLimit, task)
	if task.end(); err != nil {
		return nil, err
	}
	result := teachResult{Path: r.File(), Places: preview.Places}
	if err := s.showPage(ctx, rulePage, preview.Markdown(), proposal.Sketch()); err != nil {
		return nil, err
	}
	question := protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeInfo, Message: notice(preview.Outcome() + " Save " + r.File() + "?"),
		Actions: []protocol.MessageActionItem{{Title: saveRule}, {Title: "Cancel"}},
	}
	var answer *protocol.MessageActionItem
	if err := s.client.call(ctx, protocol.MethodWindowShowMessageRequest, &question, &answer); err != nil {
		return nil, fmt.Errorf("the editor could not ask whether to save the rule; use `ragrev-lsp teach`: %w", err)
	}
	if answer == nil || answer.Title != saveRule {
		return result, nil
	}
	if err := rules.Save(a.project.Checkout(), r); err != nil {
		return nil, err
	}
	result.Saved = true
	s.client.show(protocol.MessageTypeInfo, "Saved in "+r.File()+", to be committed"+a.project.Checkout().CommitAdvice()+".")
	s.refresh()
	return result, nil
}
