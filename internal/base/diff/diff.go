// Package diff aligns two sequences: of lines, of tokens or of syntax nodes.
//
// It anchors on items that occur once on each side, as patience diff does, so
// that a closing brace or a blank line never ties unrelated code together, and
// it takes about linear time however much differs.
package diff

import (
	"sort"
	"strings"
)

// A Hunk says that old[Old:OldEnd] became new[New:NewEnd].
type Hunk struct{ Old, OldEnd, New, NewEnd int }

const (
	// exactCells bounds the table of the exact alignment that small gaps get.
	exactCells = 1 << 18
	// maxDepth bounds how often an item is read. Where each anchor makes only the next item unique, it would be once for each.
	maxDepth = 32
)

// Hunks returns the differences between the sequences, in order.
func Hunks[T comparable](old, updated []T) []Hunk {
	d := differ[T]{a: old, b: updated}
	d.align(Hunk{0, len(old), 0, len(updated)}, 0)
	return d.hunks
}

// Forward returns the range of the new sequence that stands where [start, end)
// of the old one stood, widened to the whole of any hunk that it cuts.
func Forward(hunks []Hunk, start, end int) (newStart, newEnd int) {
	newStart, newEnd = start, end
	for _, h := range hunks {
		switch {
		case h.OldEnd <= start:
			newStart, newEnd = start+h.NewEnd-h.OldEnd, end+h.NewEnd-h.OldEnd
		case h.Old < end:
			if h.Old <= start {
				newStart = h.New
			}
			newEnd = h.NewEnd + max(end-h.OldEnd, 0)
		}
	}
	return newStart, newEnd
}

// Similarity returns the share of the two sequences' items that both have,
// in any order: 1 for the same items, 0 for none in common.
func Similarity[T comparable](a, b []T) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	left := make(map[T]int, len(a))
	for _, item := range a {
		left[item]++
	}
	common := 0
	for _, item := range b {
		if left[item] > 0 {
			left[item]--
			common++
		}
	}
	return 2 * float64(common) / float64(len(a)+len(b))
}

type differ[T comparable] struct {
	a, b  []T
	hunks []Hunk
}

func (d *differ[T]) emit(h Hunk) {
	if h.Old == h.OldEnd && h.New == h.NewEnd {
		return
	}
	if n := len(d.hunks); n > 0 && d.hunks[n-1].OldEnd == h.Old && d.hunks[n-1].NewEnd == h.New {
		d.hunks[n-1].OldEnd, d.hunks[n-1].NewEnd = h.OldEnd, h.NewEnd
		return
	}
	d.hunks = append(d.hunks, h)
}

func (d *differ[T]) align(r Hunk, depth int) {
	for r.Old < r.OldEnd && r.New < r.NewEnd && d.a[r.Old] == d.b[r.New] {
		r.Old, r.New = r.Old+1, r.New+1
	}
	for r.Old < r.OldEnd && r.New < r.NewEnd && d.a[r.OldEnd-1] == d.b[r.NewEnd-1] {
		r.OldEnd, r.NewEnd = r.OldEnd-1, r.NewEnd-1
	}
	cells := (r.OldEnd - r.Old) * (r.NewEnd - r.New)
	if cells <= 1 {
		d.emit(r)
		return
	}
	var anchors []pair
	if depth < maxDepth {
		anchors = d.anchors(r)
	}
	switch {
	case len(anchors) > 0:
		for _, p := range anchors {
			d.align(Hunk{r.Old, p.a, r.New, p.b}, depth+1)
			r.Old, r.New = p.a+1, p.b+1
		}
		d.align(r, depth+1)
	case cells <= exactCells:
		d.exact(r)
	default:
		d.emit(r)
	}
}

type pair struct{ a, b int }

// anchors returns the longest run, in order on both sides, of the items that
// occur exactly once on each.
func (d *differ[T]) anchors(r Hunk) []pair {
	const absent, repeated = -1, -2
	// partners has, for the first place of each old item, its one place among the new.
	firstPlaces, partners := make(map[T]int32, r.OldEnd-r.Old), make([]int, r.OldEnd-r.Old)
	for i, item := range d.a[r.Old:r.OldEnd] {
		if first, again := firstPlaces[item]; again {
			partners[first], partners[i] = repeated, repeated
		} else {
			firstPlaces[item], partners[i] = int32(i), absent
		}
	}
	for j := r.New; j < r.NewEnd; j++ {
		if first, ok := firstPlaces[d.b[j]]; ok && partners[first] == absent {
			partners[first] = j
		} else if ok {
			partners[first] = repeated
		}
	}
	unique, before := make([]pair, 0, len(partners)), make([]int, 0, len(partners))
	tails := make([]int, 0, len(partners))
	for i, partner := range partners {
		if partner < 0 {
			continue
		}
		p := pair{r.Old + i, partner}
		n := len(tails)
		if n > 0 && unique[tails[n-1]].b > p.b { // it has moved
			n = sort.Search(n, func(k int) bool { return unique[tails[k]].b > p.b })
		}
		before = append(before, absent)
		if n > 0 {
			before[len(unique)] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n] = len(unique)
		unique = append(unique, p)
	}
	if len(tails) == 0 {
		return nil
	}
	run := make([]pair, len(tails))
	for n, k := len(run)-1, tails[len(tails)-1]; n >= 0; n, k = n-1, before[k] {
		run[n] = unique[k]
	}
	return run
}

// exact aligns a small range by its longest common subsequence.
func (d *differ[T]) exact(r Hunk) {
	a, b := d.a[r.Old:r.OldEnd], d.b[r.New:r.NewEnd]
	width := len(b) + 1
	common := make([]int32, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if at := i*width + j; a[i] == b[j] {
				common[at] = common[at+width+1] + 1
			} else {
				common[at] = max(common[at+width], common[at+1])
			}
		}
	}
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		switch at := i*width + j; {
		case a[i] == b[j]:
			i, j = i+1, j+1
		case common[at+width] >= common[at+1]:
			d.emit(Hunk{r.Old + i, r.Old + i + 1, r.New + j, r.New + j})
			i++
		default:
			d.emit(Hunk{r.Old + i, r.Old + i, r.New + j, r.New + j + 1})
			j++
		}
	}
	d.emit(Hunk{r.Old + i, r.OldEnd, r.New + j, r.NewEnd})
}

// Lines returns the differences between the lines of two texts. Lines that
// differ only in the white space around them count as equal, so that code is
// still followed when it is indented anew.
func Lines(old, updated string) []Hunk { return Hunks(trimmedLines(old), trimmedLines(updated)) }

func trimmedLines(s string) []string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}
