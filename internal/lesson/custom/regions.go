package custom

import (
	"maps"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

const (
	// A module differs if it has minDiffering files that do not keep a side, and less than differingShare do.
	minDiffering, differingShare = 2, 0.6
	// minCommonShare is the share of the files that must be left, without the modules that differ, for a custom to be everyone's.
	minCommonShare = 0.6
	// minModuleFiles is what a module needs for a custom of its own. Among many modules, fewer files agree by chance.
	minModuleFiles = 8
	// minModuleChances is what it needs too, without mends, where the rest of the code has taken no side.
	minModuleChances = 25
)

// A part is the main code, the tests, or both.
type part int

const (
	bothParts part = iota
	mainCode
	testCode
)

// A region is a part of one module, or of all but some.
type region struct {
	part     part
	isModule bool
	module   string
	except   []string
}

func (r region) has(p place) bool {
	isInPart := r.part == bothParts || p.isTest == (r.part == testCode)
	return isInPart && (!r.isModule || p.module == r.module) && !slices.Contains(r.except, p.module)
}

// covers reports whether a region has all of another.
func (r region) covers(other region) bool {
	if r.part != bothParts && r.part != other.part {
		return false
	} else if other.isModule {
		return r.has(place{other.module, r.part == testCode})
	}
	return !r.isModule && !slices.ContainsFunc(r.except, func(module string) bool { return !slices.Contains(other.except, module) })
}

// A verdict is the custom of a region. With no confidence, it has none.
type verdict struct {
	region
	evidence
	confidence float64
}

func (v verdict) isShown() bool { return v.confidence >= rank.Threshold }

// A judge decides where one choice has a custom.
type judge struct {
	*survey
	choice     *choice
	isEnforced bool
	byPath     map[string]fileSides
}

func (s *survey) judge(c *choice, isEnforced bool) *judge {
	j := &judge{s, c, isEnforced, map[string]fileSides{}}
	for _, f := range s.files[c] {
		j.byPath[f.Path] = f
	}
	return j
}

func (j *judge) filesIn(r region) []fileSides {
	return slices.DeleteFunc(slices.Clone(j.files[j.choice]), func(f fileSides) bool { return !r.has(f.place) })
}

func (j *judge) verdictOn(r region) verdict {
	name := commonest(j.filesIn(r))
	if name == "" {
		return verdict{region: r}
	}
	e := j.evidenceIn(r, j.choice.sideNamed(name))
	return verdict{r, e, j.confidence(e)}
}

// customs returns verdicts on regions that do not overlap. Main code and tests share one only if they agree.
func (j *judge) customs() []verdict {
	whole := j.commonVerdict(bothParts)
	common := []verdict{j.commonVerdict(mainCode), j.commonVerdict(testCode)}
	if whole.confidence > 0 && j.agrees(common[0], whole) && j.agrees(common[1], whole) {
		common = []verdict{whole}
	}
	var customs []verdict
	for _, v := range common {
		own := j.moduleVerdicts(v)
		for _, module := range own {
			if !slices.Contains(v.except, module.module) {
				v.except = append(v.except, module.module)
			}
		}
		if v.confidence > 0 {
			customs = append(customs, v)
		}
		customs = append(customs, own...)
	}
	return customs
}

// agrees reports whether a part loses nothing by the verdict on the whole, and has nothing against it.
func (j *judge) agrees(v, whole verdict) bool {
	if v.isShown() && !whole.isShown() {
		return false
	}
	e := j.evidenceIn(region{part: v.part, except: whole.except}, whole.side)
	if whole.isShown() && !v.isShown() && e.files > 0 {
		return e.share >= unbrokenShare && (j.isEnforced || e.risk() <= mendedRisk) && !e.isBeingLeft()
	}
	return e.files == 0 || e.share >= minShare && !e.isBeingLeft()
}

func (j *judge) byModule(p part) map[string][]fileSides {
	modules := map[string][]fileSides{}
	for _, f := range j.filesIn(region{part: p}) {
		modules[f.module] = append(modules[f.module], f)
	}
	return modules
}

// commonVerdict judges a part without the modules that differ from the rest.
func (j *judge) commonVerdict(p part) verdict {
	r, modules := region{part: p}, j.byModule(p)
	all := j.filesIn(r)
	side := commonest(all)
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		departing := slices.DeleteFunc(slices.Clone(modules[module]), func(f fileSides) bool { return f.keeps(side) })
		if len(departing) >= minDiffering && shareOf(modules[module], side) < differingShare {
			r.except = append(r.except, module)
		}
	}
	if float64(len(j.filesIn(r))) < minCommonShare*float64(len(all)) {
		return verdict{region: region{part: p}}
	}
	return j.verdictOn(r)
}

// moduleVerdicts returns the customs that modules have where a common verdict shows none.
func (j *judge) moduleVerdicts(common verdict) (own []verdict) {
	modules := j.byModule(common.part)
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		isApart := slices.Contains(common.except, module)
		if len(modules[module]) < minModuleFiles || common.isShown() && !isApart {
			continue
		}
		// One of many modules may be unbroken by chance. Where they all lean the same way, only mends set it apart.
		v := j.verdictOn(region{part: common.part, isModule: true, module: module})
		isTriedAlone := common.confidence == 0 && v.chances >= minModuleChances
		if v.isShown() && (isApart || v.isMended() || isTriedAlone) {
			own = append(own, v)
		}
	}
	return own
}
