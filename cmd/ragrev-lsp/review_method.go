package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/batch"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// reviewMethod answers --line, and says which member it reviewed.
func (r *reviewer) reviewMethod(ctx context.Context, s *batch.Source) (checked string, _ []review.Finding, _ error) {
	doc, engine := s.Doc, r.job.Engine
	member, err := r.memberOnLine(doc)
	if err != nil {
		return "", nil, err
	}
	checked = fmt.Sprintf("%s in %s", member.QualifiedName(), doc.Path)
	s.Scope.Spans = []text.Span{{Start: member.Doc.Start, End: member.End}}
	findings, err := engine.Check(ctx, doc, s.Scope)
	if err != nil {
		return "", nil, err
	}
	precedents, err := engine.Precedents(ctx, doc, member)
	said := slices.Clip(findings)
	precedents = slices.DeleteFunc(precedents, func(p review.Finding) bool { return p.IsToldBy(said) })
	if findings = append(findings, precedents...); err != nil || !r.draft {
		return checked, findings, err
	}
	drafts := r.draftOne(ctx, doc.SubjectOf(member))
	findings = slices.DeleteFunc(findings, func(f review.Finding) bool { // the model has chosen that precedent
		return slices.ContainsFunc(drafts, func(draft review.Finding) bool { return draft.ID == f.ID })
	})
	return checked, append(findings, drafts...), ctx.Err()
}

// memberOnLine also tells the document of its past.
func (r *reviewer) memberOnLine(doc *review.Document) (*javaparse.Member, error) {
	doc.Old = r.old
	return doc.MemberNamedBy(r.line)
}

// draftOne says in one line why it returns less than the model gave, or nothing.
func (r *reviewer) draftOne(ctx context.Context, subject review.Subject) []review.Finding {
	drafter, err := r.newDrafter()
	if err != nil {
		r.warnings.add("no draft: " + err.Error())
		return nil
	}
	drafts, err := drafter.Draft(ctx, subject)
	if problem := drafter.Tally().Problem(); problem != "" {
		r.warnings.add(problem)
	} else if len(drafts) == 0 && err == nil {
		r.warnings.add("no draft: the generator had nothing to say about " + subject.Name())
	}
	return drafts
}
