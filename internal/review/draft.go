package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

const (
	// draftTrust is the confidence of an answer's first comment. It is below the threshold: a draft is shown because it was asked for.
	draftTrust = 0.05
	// draftAsk starts the request of a draft, which its category completes.
	draftAsk = "draft "
	// draftCaution makes every replacement a suggestion.
	draftCaution = "A model wrote this, and it has not been compiled."
	// repeatsFinding is the fault of a comment that adds nothing to what is shown, or was silenced.
	repeatsFinding vet.Fault = "repeated a finding"
	// TooMany is the fault of a comment past brief.MaxComments.
	TooMany vet.Fault = "came after the three comments that a method may have"
)

var asksToRemove = lazy.Regexp(`(?i)\b(?:remov|delet|drop)`)

// A Verdict is what the check made of one comment.
type Verdict struct {
	// Finding is the comment as it would be shown. It counts only if there is no Fault.
	Finding Finding
	Fault   vet.Fault
	// Culprit is the name that does not exist, or the message that was repeated.
	Culprit string
}

// check returns the comments of an answer that may be shown, in the model's order and the dismissed last, and the faults of the others.
// It is done at each use, since the project and what is dismissed can change while an answer is kept.
func (e *Engine) check(ctx context.Context, s Subject, a *answer, model string) (findings []Finding, faults []vet.Fault, err error) {
	verdicts, err := e.judge(ctx, s, a, model)
	var dismissed []Finding
	for _, v := range verdicts {
		if v.Fault != vet.Sound {
			faults = append(faults, v.Fault)
			continue
		}
		shown := v.Finding
		shown.Dismissed = false // that is decided anew at each use
		if e.noteShown(&shown); v.Finding.Dismissed {
			dismissed = append(dismissed, v.Finding)
		} else {
			findings = append(findings, v.Finding)
		}
	}
	return append(findings, dismissed...), faults, err
}

// judge returns a verdict for each of as many comments as a subject may have. It writes nothing.
func (e *Engine) judge(ctx context.Context, s Subject, a *answer, model string) (verdicts []Verdict, err error) {
	if len(a.Comments) == 0 {
		return nil, nil
	}
	said, err := e.reported(ctx, s)
	if err != nil {
		return nil, err
	}
	file, suppressor := e.fileToVet(ctx, s.Doc), e.suppressor(s.Doc, Scope{})
	for rank, c := range a.Comments[:min(len(a.Comments), brief.MaxComments)] {
		span, isThere := vet.Locate(s.Doc.Lines, s.Spans(), c.Code, c.Line-1-a.FirstLine+s.firstLine())
		v := Verdict{Finding: a.finding(s.Doc, c, span), Fault: vet.Wording(c.Text)}
		f := &v.Finding
		f.Model, f.Confidence = model, draftTrust/float64(rank+1)
		switch {
		case v.Fault != vet.Sound:
		case !isThere:
			v.Fault = vet.NoSuchCode
		default:
			if v.Culprit = file.UnknownName(c.Text, c.NewNames, span.Start); v.Culprit != "" {
				v.Fault = vet.NoSuchName
			}
		}
		if v.Fault != vet.Sound {
			verdicts = append(verdicts, v)
			continue
		}
		if c.Replacement != nil && (*c.Replacement != "" || asksToRemove().MatchString(c.Text)) {
			if f.Fix = file.Replacement(span, *c.Replacement, c.NewNames); len(f.Fix) > 0 {
				f.Caution, f.replacing = draftCaution, &c
			}
		}
		if i := slices.IndexFunc(said, func(other Finding) bool { return repeats(s.Doc, f, c.Text, &other) }); i >= 0 {
			v.Fault, v.Culprit = repeatsFinding, said[i].Message
		} else if f.Dismissed = suppressor.silencesDraft(f); !f.Dismissed {
			said = append(said, *f)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

// Judge checks comments that were written outside the engine, as a Drafter checks a model's, and returns a
// verdict for each, in order. There must be a subject, and all of one document. The sources are those of their brief.
func (e *Engine) Judge(ctx context.Context, subjects []Subject, sources []brief.Source, comments []brief.Comment, author string) ([]Verdict, error) {
	var spans []text.Span
	for _, s := range subjects {
		spans = append(spans, s.Spans()...)
	}
	// A comment belongs to the subject that has its code. Without one, any will say what is wrong with it.
	indexes := make([][]int, len(subjects))
	for i, c := range comments {
		span, _ := vet.Locate(subjects[0].Doc.Lines, spans, c.Code, c.Line-1)
		owner := slices.IndexFunc(subjects, func(s Subject) bool { return span.End > 0 && text.Touches(s.Spans(), span) })
		if owner < 0 {
			subjects, indexes, owner = append(slices.Clip(subjects), subjects[0]), append(indexes, nil), len(subjects)
		}
		indexes[owner] = append(indexes[owner], i)
	}
	verdicts := make([]Verdict, len(comments))
	for at, s := range subjects {
		a := &answer{FirstLine: s.firstLine()}
		for _, i := range indexes[at] {
			a.Comments, verdicts[i].Fault = append(a.Comments, comments[i]), TooMany
		}
		if len(a.Comments) > 0 {
			a.add(sources...)
		}
		judged, err := e.judge(ctx, s, a, author)
		if err != nil {
			return nil, err
		}
		for rank, v := range judged {
			verdicts[indexes[at][rank]] = v
		}
	}
	return verdicts, nil
}

// Replacement makes the fix of a Drafter's finding anew, for a later text of its file. The finding's span must have been moved to that text.
func (e *Engine) Replacement(ctx context.Context, doc *Document, f *Finding) []text.Edit {
	if f.replacing == nil {
		return nil
	}
	rest := text.Span{Start: f.Span.Start, End: len(doc.File.Source)}
	span, isThere := vet.Locate(doc.Lines, []text.Span{rest}, f.replacing.Code, doc.Lines.Line(rest.Start))
	if !isThere || span.Start != rest.Start {
		return nil
	}
	return e.fileToVet(ctx, doc).Replacement(span, *f.replacing.Replacement, f.replacing.NewNames)
}

func (e *Engine) fileToVet(ctx context.Context, doc *Document) *vet.File {
	var known []string
	if doc.Old != nil {
		known = append(known, *doc.Old)
	}
	return vet.NewFile(syntax.New(doc.Path, doc.File), e.worldOf(ctx, doc), known...)
}

// finding returns a comment as a draft or, if its words are a colleague's, as their quote.
func (a *answer) finding(doc *Document, c brief.Comment, span text.Span) Finding {
	f := Finding{Kind: Draft, Category: lesson.Category(strings.ToLower(c.Category)), Severity: Info, Span: doc.firstLine(span), Message: text.OneLine(c.Text, 1000)}
	if !slices.Contains(lesson.Categories, f.Category) {
		f.Category = lesson.CategoryOf(c.Text)
	}
	if m := doc.MemberOn(doc.Lines.Line(span.Start)); m != nil {
		f.Method = m.Name
	}
	for _, s := range a.Sources {
		switch isCited := s.Label != "" && slices.ContainsFunc(c.Evidence, func(label string) bool { return strings.Trim(label, "[] ") == s.Label }); {
		case s.Evidence != nil && vet.IsCopyOf(c.Text, s.Evidence.Comment):
			return quoteOf(f, doc, *s.Evidence)
		case isCited && s.Evidence != nil:
			f.Evidence = append(f.Evidence, *s.Evidence)
		case isCited:
			f.DrewOn = append(f.DrewOn, s.Title)
		}
	}
	line := doc.text(doc.Lines.Trimmed(doc.Lines.Line(span.Start)))
	f.request = suppress.Request{Asks: []string{draftAsk + string(f.Category)}}
	f.location = suppress.Location{Path: doc.Path, Member: f.Method, Code: text.OneLine(cmp.Or(suppress.Normalise(line), line), 400)}
	f.ID = findingID(Draft, doc.Path, f.Method, f.location.Code, f.Message)
	return f
}

func quoteOf(f Finding, doc *Document, said Evidence) Finding {
	f.Kind, f.Severity, f.Evidence, f.DrewOn = Precedent, Hint, []Evidence{said}, nil
	f.ID, f.Message = findingID(Precedent, said.Thread, f.Method), text.OneLine("On similar code: "+gist(said.Comment), maxMessage)
	f.request, f.location = suppress.Request{Asks: []string{precedentAsk + said.Thread}}, suppress.Location{Path: doc.Path, Member: f.Method}
	return f
}

// repeats reports whether a comment says what another finding does: in its words, or on its line by the same edit or of the same names.
func repeats(doc *Document, f *Finding, words string, other *Finding) bool {
	if f.ID == other.ID || vet.SaysTheSame(words, other.Message) {
		return true
	}
	if doc.Lines.Line(f.Span.Start) != doc.Lines.Line(other.Span.Start) {
		return false
	}
	fixed := func(edits []text.Edit) string { return suppress.Normalise(text.Apply(doc.File.Source, edits)) }
	return len(f.Fix) > 0 && len(other.Fix) > 0 && fixed(f.Fix) == fixed(other.Fix) || other.Kind == Lesson && vet.SaysTheSame(other.Message, words)
}

func isOfDraft(d suppress.Dismissal) bool { return strings.HasPrefix(d.Asks[0], draftAsk) }

// IsSilenced reports whether a finding from a Drafter has been dismissed since.
func (e *Engine) IsSilenced(doc *Document, f *Finding) bool {
	return e.suppressor(doc, Scope{}).silencesDraft(f)
}

func (s *suppressor) silencesDraft(f *Finding) bool {
	line := s.doc.Lines.Line(f.Span.Start)
	return s.ignored(line, line) || slices.ContainsFunc(s.dismissals.All, func(d suppress.Dismissal) bool { return s.hidesDraft(d, f) })
}

// hidesDraft holds a dismissal against a model that words its comment anew. It hides any
// of its category on its line, and any that says the same in its member or, without one, anywhere.
func (s *suppressor) hidesDraft(d suppress.Dismissal, f *Finding) bool {
	if f.Kind != Draft {
		return isAbout(d, f.request, nil) && d.Covers(f.location, s)
	}
	isNear := d.Everywhere() || d.Path == f.location.Path && d.Member == f.location.Member
	isSamePlace := !d.Everywhere() && d.Asks[0] == f.request.Asks[0] && d.Covers(f.location, s)
	return isSamePlace || isNear && vet.SaysTheSame(f.Message, d.Message)
}
