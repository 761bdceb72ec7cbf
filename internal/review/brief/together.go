package brief

import (
	"maps"
	"slices"
)

// A Page is a brief as it is read.
type Page struct {
	Markdown string
	// Shared is how many of its first bytes the other pages of its file have too.
	Shared  int
	Sources []Source
	// Err is ErrNoRoom, or nil.
	Err error
}

// Together writes the briefs of several subjects of one file, each in at most size bytes. They start alike, with the
// file's listing, so that a model which keeps what it has read reads that once. A subject that would leave the others
// little room for it gets the brief that it would have alone.
func Together(briefs []*Brief, size int) []Page {
	pages := make([]Page, len(briefs))
	var joined []sections
	var indexes []int
	for i := 0; i < len(briefs) && len(briefs) > 1; i++ {
		if s, err := briefs[i].sections(size); err == nil && s.room >= size/4 {
			joined, indexes = append(joined, s), append(indexes, i)
		}
	}
	if len(joined) > 1 {
		opening, listed := shareOpening(joined)
		for at, s := range joined {
			hidden := s.code.ownLines()
			maps.Copy(hidden, listed)
			more := listing(moreHeading, s.code.rows(s.code.runsItNeeds(), s.room-len(moreHeading), hidden))
			pages[indexes[at]] = Page{Markdown: opening + s.purpose + s.declarations + more + s.rules + s.ending, Shared: len(opening), Sources: s.sources}
		}
	}
	for i, b := range briefs {
		if p := &pages[i]; p.Shared == 0 {
			p.Markdown, p.Sources, p.Err = b.Markdown(size)
		}
	}
	return pages
}

// shareOpening moves what several briefs have in common into an opening, and returns that with the lines that it lists.
func shareOpening(all []sections) (opening string, listed map[int]bool) {
	file, purpose, rules, room := all[0].code, all[0].purpose, all[0].rules, all[0].room
	var codes []*Code
	for _, s := range all {
		if s.purpose != purpose {
			purpose = ""
		}
		if s.rules != rules {
			rules = ""
		}
		codes, room = append(codes, s.code), min(room, s.room)
	}
	rows := file.rows([]run{file.whole()}, room-len(fileHeading), nil)
	if len(rows) == 0 { // a quarter is left for what only one of them uses
		rows = file.rows(runsOf(partsByWorth(codes)), room*3/4-len(fileHeading), nil)
	}
	class := listing(fileHeading, rows)
	for i := range all {
		s := &all[i]
		s.purpose, s.rules, s.room = s.purpose[len(purpose):], s.rules[len(rules):], s.room-len(class)
	}
	listed = make(map[int]bool, len(rows))
	for line := range rows {
		listed[line] = true
	}
	return all[0].title + purpose + class + rules, listed
}

// runsItNeeds returns the declarations around the code, what it uses, and what calls it.
func (c *Code) runsItNeeds() []run {
	return runsOf(slices.DeleteFunc(partsByWorth([]*Code{c}), func(p part) bool { return p.rank > caller || p.rank == changed }))
}
