package custom

import (
	"maps"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

// What a side needs to be a custom at all, if only a quiet one.
const (
	minFiles = 4
	minShare = 0.8
	// One person's habit is no custom until it has lasted for minCommits.
	minAuthors, minCommits = 2, 3
	// New code is taking another side if maxLatelyLeft of the latest chances left a departure.
	latest, maxLatelyLeft = 12, 3
)

// What it needs to be shown. Its risk is the chance that a commit with such code departs, and is left so.
const (
	// A custom that is hardly ever broken.
	minChances, unbrokenShare, unbrokenRisk = 10, 0.9, 0.025
	filesPerChance                          = 3
	// A custom whose departures are mended.
	minMends, mendedShare, mendedRisk = 2, 0.85, 0.07
	// minUnanimous is the number of files that stand in for commits in a shallow clone.
	minUnanimous = 20
	// filesAsCommits is for how many commits the files' share counts in the risk.
	filesAsCommits = 10
	// manyChances is the number of chances at which an unbroken custom has gained half the confidence that it can.
	manyChances = 50
)

// evidence is what some files and edits say of the side that most of those files keep.
type evidence struct {
	side *side
	// Of the files that make the choice, keeping take only this side. share weighs each by its age.
	files   int
	keeping []fileSides
	share   float64
	authors int

	// These count commits. Of the chances, which added such code, left added a departure that is still there.
	// Mends turned a departure into this side, and reversals did the opposite.
	chances, left, latelyLeft, reversals int
	mends                                []mend
	// These weigh each commit by its age.
	recentChances, recentLeft, recentMends, recentReversals float64
}

type mend struct {
	sampledEdit
	rewrite
}

// shareOf returns the weighted share of some files that keep a side.
func shareOf(files []fileSides, side string) float64 {
	kept, all := 0.0, 0.0
	for _, f := range files {
		all += f.weight
		if f.keeps(side) {
			kept += f.weight
		}
	}
	return kept / max(all, minWeight)
}

// commonest returns the name of the side that most of some files keep, or "".
func commonest(files []fileSides) (best string) {
	weights := map[string]float64{}
	for _, f := range files {
		for name := range f.first {
			if f.keeps(name) {
				weights[name] += f.weight
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		if weights[name] > weights[best] {
			best = name
		}
	}
	return best
}

// evidenceIn gathers what a region says of a side.
func (j *judge) evidenceIn(r region, side *side) evidence {
	files := j.filesIn(r)
	e, authors := evidence{side: side, files: len(files), share: shareOf(files, side.name)}, map[string]bool{}
	for _, f := range files {
		if f.keeps(side.name) {
			e.keeping = append(e.keeping, f)
			for _, author := range f.Authors {
				authors[author] = true
			}
		}
	}
	e.authors = len(authors)

	type deeds struct{ isChance, isLeft, isReversal, isMend bool }
	var commits []*repo.Commit
	did := map[*repo.Commit]*deeds{}
	for _, edit := range j.edits[j.choice] {
		if !r.has(edit.place) {
			continue
		}
		if did[edit.commit] == nil {
			commits, did[edit.commit] = append(commits, edit.commit), &deeds{}
		}
		d := did[edit.commit]
		for name, gained := range edit.gained {
			isLeft := gained > 0 && name != side.name && j.stands(edit, name)
			isKept := gained > 0 && name == side.name
			d.isLeft, d.isChance = d.isLeft || isLeft, d.isChance || isLeft || isKept
		}
		for _, w := range edit.rewrites {
			d.isReversal = d.isReversal || w.from == side.name && j.stands(edit, w.to)
			if w.to == side.name && !d.isMend {
				d.isMend, e.mends = true, append(e.mends, mend{edit.sampledEdit, w})
			}
		}
	}
	for _, commit := range commits {
		d, weight := did[commit], j.weightAt(commit.Date)
		if d.isLeft && e.chances < latest {
			e.latelyLeft++
		}
		if d.isChance {
			e.chances, e.recentChances = e.chances+1, e.recentChances+weight
		}
		if d.isLeft {
			e.left, e.recentLeft = e.left+1, e.recentLeft+weight
		}
		if d.isReversal {
			e.reversals, e.recentReversals = e.reversals+1, e.recentReversals+weight
		}
		if d.isMend {
			e.recentMends += weight
		}
	}
	return e
}

// stands reports whether the file of an edit still has code of a side. Outside the sample it is taken to.
func (j *judge) stands(e editSides, side string) bool {
	_, has := j.byPath[e.Path].first[side]
	return has || !j.isCounted[e.Path]
}

func (e evidence) risk() float64 {
	return (e.recentLeft + filesAsCommits*(1-e.share)) / (e.recentChances + filesAsCommits)
}

// isBeingLeft reports whether new code takes another side, or old code is being moved to one.
func (e evidence) isBeingLeft() bool {
	return e.latelyLeft >= maxLatelyLeft || e.reversals >= minMends && e.recentReversals > e.recentMends
}

func (e evidence) isMended() bool {
	outweighs := e.recentMends >= e.recentLeft && e.recentMends > 2*e.recentReversals
	return len(e.mends) >= minMends && outweighs && e.share >= mendedShare && e.risk() <= mendedRisk
}

func (e evidence) isUnbroken() bool {
	// With no exception at all, half the chances will do, and files count too: someone had the choice in each.
	isUnanimous := len(e.keeping) == e.files && e.left == 0 && e.authors >= minAuthors
	isTried := e.chances >= minChances || isUnanimous && e.chances > 0 && e.chances+len(e.mends)+e.files/filesPerChance >= minChances/2
	return isTried && e.share >= unbrokenShare && e.risk() <= unbrokenRisk && e.recentReversals <= e.recentMends
}

// confidence is 0 for a side that is no custom, and below the threshold for a mere majority.
func (j *judge) confidence(e evidence) float64 {
	isShallow := j.repository.IsShallow
	isIndependent := e.authors >= minAuthors || e.chances-e.left >= minCommits || isShallow
	isMajority := len(e.keeping) >= minFiles && e.share >= minShare
	if e.side.ask == "" || !isMajority || !isIndependent || e.isBeingLeft() {
		return 0
	}
	const least, mostForChances, mostForMends = 1.1 * rank.Threshold, 0.05, 0.15
	forChances := mostForChances * e.recentChances / (e.recentChances + manyChances) * max(1-e.risk()/unbrokenRisk, 0)
	forMends := mostForMends * e.recentMends / (e.recentMends + 2*e.recentLeft + minMends)
	switch {
	case j.isEnforced && e.share >= unbrokenShare:
		return least
	case e.isMended():
		return least + forChances + forMends
	case e.side.needsMends: // that nobody has used another side yet does not show that anyone minds
	case e.isUnbroken():
		return least + forChances + forMends/2
	case isShallow && len(e.keeping) == e.files && e.files >= minUnanimous:
		return least
	}
	return rank.Quietened(rank.Threshold * e.share * (1 - e.risk()))
}
