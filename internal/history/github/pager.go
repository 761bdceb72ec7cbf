package github

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/httpclient"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/forge"
)

// pageSizes start with the most that GitHub gives. Each divides the one before,
// so a smaller page can start where a larger one would have.
var pageSizes = []int{100, 50, 25, 5}

// firstPatience is how many smaller pages are read before a larger one is tried again.
const firstPatience = 16

// A pageSize is what one kind of list can bear. Its zero value is the largest.
type pageSize struct {
	step int
	// successes counts the pages since the step changed, and patience is how many earn a larger one.
	successes, patience int
}

// at returns the size of a page that starts at an offset.
func (s *pageSize) at(offset int) int {
	if s.step > 0 && s.successes >= s.patience && offset%pageSizes[s.step-1] == 0 {
		s.step, s.successes = s.step-1, 0
	}
	for _, size := range pageSizes[s.step:] {
		if offset%size == 0 {
			return size
		}
	}
	return pageSizes[s.step] // which repeats some items
}

// shrink goes below a size that failed.
func (s *pageSize) shrink(failed int) {
	*s = pageSize{step: slices.Index(pageSizes, failed) + 1, patience: max(2*s.patience, firstPatience)}
}

// A position is where a page of a list starts.
type position struct {
	Offset int `json:"offset,omitzero"`
	// Cursor is the rest of the query of the server's link, if that has more than a page's number and size.
	Cursor string `json:"cursor,omitzero"`
	// Reached is the earliest date of the items before it, in a list that goes back in time.
	Reached time.Time `json:"reached,omitzero"`
	End     bool      `json:"end,omitzero"`
}

// isPast reports whether all the items of a date come before the position.
func (p position) isPast(date time.Time) bool {
	return p.End || !p.Reached.IsZero() && p.Reached.Before(date)
}

// A pager reads one of a repository's lists.
type pager[T any] struct {
	repo  *repository
	path  string
	query url.Values
	size  *pageSize
	// date gives what a list that goes back in time is sorted by.
	date func(*T) time.Time

	at position
	// isResumed says that at was saved by an earlier run, and has not been checked.
	isResumed bool
	// total is about how many items the list has, or 0.
	total   int
	cursors map[string]bool
}

// next returns the page at the position, and moves past it.
func (p *pager[T]) next(ctx context.Context) ([]*T, error) {
	from := p.at
	// Items that were deleted since the position was saved have pulled others in
	// front of it. So reading goes back until it meets one that was read then.
	for back := pageSizes[0]; ; back *= 2 {
		mayHaveShifted := p.isResumed && from.Cursor == ""
		if mayHaveShifted {
			from.Offset = max(from.Offset-back, 0)
		}
		items, following, err := p.get(ctx, from)
		isRefused := slices.Contains([]int{http.StatusBadRequest, http.StatusUnprocessableEntity}, httpclient.Status(err))
		if isRefused && p.isResumed { // a cursor need not last
			from, p.isResumed = position{}, false
			continue
		} else if err != nil {
			return nil, err
		}
		overlaps := p.isResumed && len(items) > 0 && p.date(items[0]).After(p.at.Reached)
		if mayHaveShifted && from.Offset > 0 && !overlaps {
			continue
		}
		following.Reached = p.reachedAfter(items)
		p.at, p.isResumed = following, false
		return items, nil
	}
}

func (p *pager[T]) reachedAfter(items []*T) time.Time {
	if p.date == nil || len(items) == 0 {
		return p.at.Reached
	}
	last := p.date(items[len(items)-1])
	if last.IsZero() || p.at.isPast(last) {
		return p.at.Reached
	}
	return last
}

// get asks for smaller pages until one succeeds. It leaves out nulls.
func (p *pager[T]) get(ctx context.Context, from position) (items []*T, following position, err error) {
	for {
		size := p.size.at(from.Offset)
		query, _ := url.ParseQuery(from.Cursor) // it was made by Encode
		maps.Copy(query, p.query)
		query.Set("per_page", strconv.Itoa(size))
		if from.Cursor == "" {
			query.Set("page", strconv.Itoa(from.Offset/size+1))
		}
		requestCtx, canShrink := ctx, size > pageSizes[len(pageSizes)-1]
		if canShrink {
			requestCtx = forge.CanShrink(ctx)
		}
		response, err := p.repo.get(requestCtx, p.path+"?"+query.Encode(), &items)
		if canShrink && forge.IsTooHeavy(err) {
			p.size.shrink(size)
			continue
		} else if err != nil {
			return nil, position{}, err
		}
		p.size.successes++
		p.total = cmp.Or(p.total, response.LastPage*size)
		following, err = p.follow(response.Header.Get("Link"), from.Offset/size+1, size)
		return slices.DeleteFunc(items, func(item *T) bool { return item == nil }), following, err
	}
}

var (
	nextLink = lazy.Regexp(`<[^<>?]*\?([^<>]*)>\s*;\s*rel="?next\b`)
	errLoop  = errors.New("the server gives the same page of a list again and again")
)

// follow returns where the page after one starts. Only the query of the link is
// used, so a link cannot lead to another host, and may name one behind a proxy.
func (p *pager[T]) follow(header string, page, size int) (position, error) {
	link := nextLink().FindStringSubmatch(header)
	if link == nil {
		return position{End: true}, nil
	}
	query, _ := url.ParseQuery(link[1]) // what it can read is used
	nextPage, _ := strconv.Atoi(query.Get("page"))
	maps.DeleteFunc(query, func(name string, _ []string) bool { return name == "page" || name == "per_page" || p.query.Has(name) })
	cursor := query.Encode()
	if cursor == "" && nextPage <= page || p.cursors[cursor] {
		return position{}, errLoop
	}
	if cursor == "" {
		return position{Offset: page * size}, nil
	}
	if p.cursors == nil {
		p.cursors = map[string]bool{}
	}
	p.cursors[cursor] = true
	return position{Cursor: cursor}, nil
}
