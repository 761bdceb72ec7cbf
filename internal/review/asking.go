package review

import (
	"context"
	"errors"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
)

// A briefSet has the briefs of subjects of one document that a model is asked about in turn. They are made when the first is needed.
type briefSet struct {
	subjects []Subject
	briefs   []*brief.Brief
	pages    []brief.Page
}

func alone(s Subject) queued {
	return queued{Subject: s, weight: s.weight(), briefs: &briefSet{subjects: []Subject{s}}}
}

// byFile moves each subject up behind the first of its document, and gives them one set of briefs.
// That suits a model which takes one request at a time, since it keeps what it read for the last.
func byFile(queue []queued) []queued {
	var files [][]queued
	places := map[*Document]int{}
	for _, next := range queue {
		if at, isKnown := places[next.Doc]; isKnown {
			next.briefs, next.index = files[at][0].briefs, len(files[at])
			next.briefs.subjects = append(next.briefs.subjects, next.Subject)
			files[at] = append(files[at], next)
		} else {
			places[next.Doc], files = len(files), append(files, []queued{next})
		}
	}
	return slices.Concat(files...)
}

func (d *Drafter) askWithBrief(ctx context.Context, model chat.Model, s queued) (*answer, error) {
	if err := d.writeBriefs(ctx, model, s.briefs); err != nil {
		return nil, err
	}
	for page := s.briefs.pages[s.index]; ; {
		if page.Err != nil {
			return nil, page.Err
		}
		request := brief.Request(page.Markdown)
		request.Shared = page.Shared
		reply, err := model.Answer(ctx, request)
		if errors.Is(err, chat.ErrTooLong) { // its size in tokens was only a guess
			page = s.briefs.shorten(s.index, len(page.Markdown)/2)
			continue
		} else if err != nil {
			return nil, err
		}
		a := &answer{}
		a.add(page.Sources...)
		a.Comments, err = brief.ParseAnswer(reply)
		return a, err
	}
}

func (d *Drafter) writeBriefs(ctx context.Context, model chat.Model, set *briefSet) error {
	if set.pages != nil {
		return nil
	}
	limits, err := model.Limits(ctx)
	if err != nil {
		return err
	}
	set.briefs = make([]*brief.Brief, len(set.subjects))
	for i, s := range set.subjects {
		if set.briefs[i], err = d.engine.Brief(ctx, d.Messages, s); err != nil {
			return err
		}
	}
	set.pages = brief.Together(set.briefs, brief.SizeFor(limits))
	return nil
}

// shorten returns a page anew. The later ones that started like it go on doing so, if they can.
func (set *briefSet) shorten(index, size int) brief.Page {
	if set.pages[index].Shared == 0 {
		set.pages[index] = brief.Together(set.briefs[index:][:1], size)[0]
		return set.pages[index]
	}
	for i, page := range brief.Together(set.briefs[index:], size) {
		if i == 0 || page.Shared > 0 {
			set.pages[index+i] = page
		}
	}
	return set.pages[index]
}
