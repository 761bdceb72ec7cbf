package suppress

import (
	"path"
	"slices"
	"sync"
)

// An Index finds, among many dismissals, the few that could cover a location.
type Index struct {
	All []Dismissal
	// groups has the positions in All of those with a location, under each of their keys.
	groups map[key][]int
	// everywhere has the positions of the others, by what they ask.
	everywhere map[string][]int
	// moved is nil unless it is remembering.
	moved *sync.Map
}

// A key is some parts of a location, which a dismissal must share with it.
type key struct {
	parts       int
	where, what string
}

// The keys, by their parts. A name is a file's without its folder.
const (
	pathAndCode = iota
	pathAndMember
	memberAndCode
	nameAndCode
	nameAndMember
)

// keysOf has a key for each way in which Covers can hold.
func keysOf(at Location) [5]key {
	name := path.Base(at.Path)
	return [...]key{
		{pathAndCode, at.Path, at.Code}, {pathAndMember, at.Path, at.Member},
		{memberAndCode, at.Member, at.Code}, {nameAndCode, name, at.Code}, {nameAndMember, name, at.Member},
	}
}

// NewIndex indexes some dismissals.
func NewIndex(all []Dismissal) Index {
	x := Index{All: all, groups: map[key][]int{}, everywhere: map[string][]int{}}
	for i, d := range all {
		if d.Everywhere() {
			for _, ask := range d.Asks {
				x.everywhere[ask] = append(x.everywhere[ask], i)
			}
			continue
		}
		for _, k := range keysOf(d.Location) {
			x.groups[k] = append(x.groups[k], i)
		}
	}
	return x
}

// Remembering returns an index that asks only once which code has left its file, and so does not see any more leave.
func (x Index) Remembering() Index {
	if x.moved == nil {
		x.moved = &sync.Map{}
	}
	return x
}

// Any reports whether a dismissal that covers a location passes a test, which may be put to it more than once.
// Of those that hold everywhere, it tries only the ones that share an ask with a request.
func (x Index) Any(r Request, at Location, around Surroundings, test func(Dismissal) bool) bool {
	if len(x.All) == 0 {
		return false
	}
	passes := func(i int) bool { return x.All[i].Covers(at, around) && test(x.All[i]) }
	for _, k := range keysOf(at) {
		group := x.groups[k]
		if k.parts >= memberAndCode {
			group = x.movedOf(k, at, around)
		}
		if slices.ContainsFunc(group, passes) {
			return true
		}
	}
	return slices.ContainsFunc(r.Asks, func(ask string) bool { return slices.ContainsFunc(x.everywhere[ask], passes) })
}

// IsLikeElsewhere reports whether what Any says of a location can depend on other files.
func (x Index) IsLikeElsewhere(at Location) bool {
	keys := keysOf(at)
	return len(x.All) > 0 && slices.ContainsFunc(keys[memberAndCode:], func(k key) bool { return x.hasOtherFile(k, at) })
}

func (x Index) hasOtherFile(k key, at Location) bool {
	return slices.ContainsFunc(x.groups[k], func(i int) bool { return x.All[i].Path != at.Path })
}

// movedOf returns those of a group whose code may have come to a location from another file.
func (x Index) movedOf(k key, at Location, around Surroundings) []int {
	if !x.hasOtherFile(k, at) {
		return nil
	}
	type question struct {
		key
		isMethod bool
	}
	// A method that has moved here has kept its name, so it is in a group by member too.
	q := question{k, k.parts != nameAndCode && around.HasMethod(at.Member)}
	return remembered(x.moved, q, func() []int {
		return slices.DeleteFunc(slices.Clone(x.groups[k]), func(i int) bool { return !around.HasLeft(x.All[i].Location, q.isMethod) })
	})
}
