// Package verify says whether an edit of Java can be made unseen: whether the result compiles,
// and whether it does what the code did. It judges the edit itself, and does not know who
// asks for it. It runs no compiler, and whatever it cannot show is a doubt.
package verify

import (
	"cmp"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// A doubt is one sentence that says what to watch for. The empty one means that there is none.
type doubt = string

const (
	// wrong is no doubt but a certainty: the edit does not compile, or is not what was meant.
	wrong doubt = "This does not compile."
	// unknownKind is the doubt about an edit that is not known to keep the meaning of code.
	unknownKind doubt = "This may change what the code does."
)

// A Verdict is what is known of an edit.
type Verdict struct {
	// Caution says in one sentence what to watch for. It is empty if the edit can be made unseen.
	Caution string
	// IsWrong says that the edit must not be offered at all.
	IsWrong bool
	// IsKnownKind says that such edits keep the meaning of code, under conditions that Caution may name.
	IsKnownKind bool
	Footprint   Footprint
}

func verdict(d doubt, isKnownKind bool, footprint Footprint) Verdict {
	return Verdict{Caution: d, IsWrong: d == wrong, IsKnownKind: isKnownKind, Footprint: footprint}
}

// Claims are what the source of an edit vouches for.
type Claims struct {
	// MendsOnlyFlaw says that the edit changes behaviour, but only where that was at fault.
	MendsOnlyFlaw bool
	// Caution is what to watch for, if the edit is of no known kind.
	Caution string
	// FitsRelease says that the project has compiled such edits. It counts where no build file names a release.
	FitsRelease bool
	// MeansOverload says that the edit is meant even where it makes the call around it one of another overload.
	MeansOverload bool
}

// A side is a file with its types.
type side struct {
	*types.Resolver
	file *syntax.File
}

func sideOf(f *syntax.File) side { return side{types.For(f), f} }

// Code judges an edit of code, with the edits of imports that go with it.
func Code(f *syntax.File, edit text.Edit, imports []text.Edit, claims Claims) Verdict {
	unknown := cmp.Or(claims.Caution, unknownKind)
	footprint := importFootprint(f, edit, imports)
	if n := deletedBy(f, edit); n != nil {
		d, isKnown := sideOf(f).deletion(n)
		if footprint.Alters = append(footprint.Alters, n.Name()); !isKnown {
			d = unknown
		}
		return verdict(d, isKnown, footprint)
	}
	c, d := compare(f, edit, imports)
	if c == nil {
		return verdict(cmp.Or(d, unknown), false, footprint)
	}
	return c.verdict(footprint, claims)
}

func (c *change) verdict(footprint Footprint, claims Claims) Verdict {
	c.fitsRelease, c.meansOverload = claims.FitsRelease, claims.MeansOverload
	meaning, isKnown := c.meaning()
	switch {
	case !isKnown && claims.MendsOnlyFlaw:
		meaning = c.beyondFlaw()
	case !isKnown:
		meaning = cmp.Or(claims.Caution, unknownKind)
	}
	d := gravest(meaning, c.compiles())
	if d == "" {
		d = c.recursion() // last, since it may read other files
	}
	return verdict(d, isKnown, c.footprint(footprint))
}

// gravest returns the first doubt, unless one is a certainty.
func gravest(doubts ...doubt) doubt {
	for _, d := range doubts {
		if d == wrong {
			return d
		}
	}
	return cmp.Or(doubts...)
}

func unless(holds bool, d doubt) doubt {
	if holds {
		return ""
	}
	return d
}

// compiles checks that the new code resolves and type-checks as the old did.
func (c *change) compiles() doubt {
	return gravest(c.grammar(), c.names(), c.calls(), c.assignments(), c.result(), c.exceptions(), c.constants(), c.release())
}

// A kind recognises one sort of edit that keeps the meaning of code, and checks its conditions.
type kind func(*change) (d doubt, isRecognised bool)

var kinds = []kind{
	(*change).form, (*change).elseAfterJump, (*change).mergedIfs, (*change).inlinedTemporary, (*change).returnedCondition,
	(*change).resource, (*change).inferredType, (*change).defaultValue, (*change).unsharedBuffer,
	(*change).qualifier, (*change).alias, (*change).diamond, (*change).compoundAssignment, (*change).condition, (*change).literalFirst,
	(*change).boxing, (*change).sharedInstance, (*change).implicitToString, (*change).asciiBytes, (*change).unmodifiableList,
	(*change).lambdaBody, (*change).methodReference, (*change).lazyDefault,
}

func (c *change) meaning() (d doubt, isKnown bool) {
	for _, k := range kinds {
		if d, isRecognised := k(c); isRecognised {
			return d, true
		}
	}
	return "", false
}
