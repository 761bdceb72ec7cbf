package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/precedent"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// minCopySimilarity is the share of tokens that makes a member a near copy of another.
const minCopySimilarity = 0.6

// copies finds the lines that were commented on and then edited in a member much like the one that has them
// now. A line gets one at most, and none if it has a hit, which is then at least as sure as the copy.
func (e *Engine) copies(ctx context.Context, doc *Document, scope Scope, suppressor *suppressor, hits []hit) ([]Finding, error) {
	if e.team == nil {
		return nil, nil
	}
	hitsOn := map[int][]*hit{}
	for i, h := range hits {
		line := doc.Lines.Line(h.Span.Start)
		hitsOn[line] = append(hitsOn[line], &hits[i])
	}
	var findings []Finding
	seen, finder := map[string]bool{}, copyFinder{team: e.team, doc: doc, recalling: scope.recalling}
	for line := range doc.Lines.Count() {
		span := doc.Lines.Trimmed(line)
		if !text.Touches(scope.Spans, span) {
			continue
		}
		f, err := finder.surest(ctx, span)
		if err != nil {
			return nil, err
		} else if f == nil || seen[f.ID] {
			continue
		}
		if h := standInFor(f, hitsOn[line]); h != nil {
			h.confidence = max(h.confidence, f.Confidence)
			continue
		}
		f.Dismissed = suppressor.dismissed(f.request, nil, f.location)
		isSilenced := f.Dismissed && !scope.Dismissed || suppressor.ignored(line, line) || suppressor.baselined(f.ID)
		if f.Confidence >= scope.threshold() && !isSilenced {
			seen[f.ID], findings = true, append(findings, *f)
		}
	}
	return findings, nil
}

// standInFor returns the surest of a line's hits, unless it would be said only at a lower threshold than the copy.
func standInFor(copied *Finding, hits []*hit) *hit {
	if len(hits) == 0 {
		return nil
	}
	surest := slices.MaxFunc(hits, func(a, b *hit) int { return cmp.Compare(a.confidence, b.confidence) })
	if surest.confidence < min(Threshold, copied.Confidence) {
		return nil
	}
	return surest
}

// A copyFinder compares the lines of a document, in order, with those that were commented on.
type copyFinder struct {
	team      *index.Index
	doc       *Document
	recalling *recalling

	line []string
	// member is that of the last line that had any thread. Its tokens are nil until they are needed.
	member *javaparse.Member
	digest [sha256.Size]byte
	tokens []string
}

// A copiedLine is all of a document that its near copies depend on.
type copiedLine struct {
	tokens string
	member [sha256.Size]byte
}

// A nearCopy is a finding with no place. It is made only in a file that has all the code which its comment names.
type nearCopy struct {
	Finding
	prose, recommended string
}

// surest returns nil if a line is no near copy.
func (c *copyFinder) surest(ctx context.Context, line text.Span) (surest *Finding, _ error) {
	c.line = lex.AppendCode(c.line[:0], c.doc.text(line))
	ids := c.team.OnLine(c.line)
	if len(ids) == 0 || !c.enter(c.doc.File.MemberAt(line.Start)) {
		return nil, nil
	}
	key := copiedLine{strings.Join(c.line, "\n"), c.digest}
	copies, isKnown := c.recalling.next.copies[key]
	if !isKnown {
		copies, isKnown = c.recalling.earlier.copies[key]
	}
	if !isKnown {
		var err error
		if copies, err = c.compare(ctx, ids); err != nil {
			return nil, err
		}
	}
	c.recalling.next.copies[key] = copies
	for _, near := range copies {
		if f := near.Finding; (surest == nil || f.Confidence > surest.Confidence) && !vet.NamesOtherCode(near.prose, c.doc.File.Source, near.recommended) {
			f.Span, f.Method, f.location = line, c.member.Name, suppress.Location{Path: c.doc.Path, Member: c.member.Name}
			surest = &f
		}
	}
	return surest, nil
}

// enter reports whether there is a member.
func (c *copyFinder) enter(m *javaparse.Member) bool {
	if m != nil && m != c.member {
		c.member, c.digest, c.tokens = m, sha256.Sum256([]byte(m.Name+"\n"+c.doc.code(m))), nil
	}
	return m != nil
}

func (c *copyFinder) compare(ctx context.Context, ids []int64) (copies []nearCopy, _ error) {
	c.recalling.next.compared++
	if c.tokens == nil {
		c.tokens = lex.AppendCode(nil, c.doc.code(c.member))
	}
	for _, id := range ids {
		t, err := c.team.Thread(ctx, id)
		if err != nil {
			return nil, err
		} else if t == nil {
			continue
		}
		similarity := c.similarityTo(t.Code)
		if similarity < minCopySimilarity || !slices.Equal(index.FixedLine(t), c.line) || c.similarityTo(t.Revision.Code) > similarity {
			continue
		}
		if prose, _ := thread.CutSuggestion(t.Comment); len(strings.Fields(prose)) >= 4 && precedent.StandsAlone(prose) {
			copies = append(copies, nearCopy{c.finding(t, prose, similarity), prose, vet.Recommended(t)})
		}
	}
	return copies, nil
}

// similarityTo may give 0 for code that is no near copy of the member.
func (c *copyFinder) similarityTo(code string) float64 {
	other := lex.AppendCode(nil, code)
	if 2*float64(min(len(c.tokens), len(other))) < minCopySimilarity*float64(len(c.tokens)+len(other))-1 {
		return 0 // their lengths show it, so a huge member costs no more than a small one
	}
	return diff.Similarity(c.tokens, other)
}

func (c *copyFinder) finding(t *thread.Thread, prose string, similarity float64) Finding {
	if len(c.tokens) < 25 {
		similarity -= 0.05 // so little is soon written twice, and says little of its purpose
	}
	return Finding{
		ID:   findingID(Precedent, t.Key, c.member.Name),
		Kind: Precedent, Category: lesson.CategoryOf(prose), Severity: Info, Confidence: rank.Confidence(c.team.Calibration, rank.FixedCopyLogOdds(similarity)),
		Message:  text.OneLine("On the same code before: "+prose, maxMessage),
		Evidence: []Evidence{NewEvidence(t)}, Similarity: similarity, request: precedentRequest(t),
	}
}
