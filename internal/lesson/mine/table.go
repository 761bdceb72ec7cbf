package mine

import (
	"slices"
	"unique"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// A table says how the facts of one target's sites are written down. Candidates
// with that target share it, and the sites that are found for it.
type table struct {
	lesson.Target
	candidates []*candidate
	// point is set if they are a known point, whose own guards then choose the sites.
	point   *knownPoint
	columns []facts.Fact
	sheet   *facts.Sheet
	// values has the answers that asked sites gave, by column. A row holds their
	// positions.
	values [][]string
	codes  []map[string]answerCode
}

type (
	answerCode = uint16
	row        []answerCode
)

// The codes that every column has.
const (
	unknownAnswer = iota // one that no asked site gave
	emptyAnswer
	firstKnownAnswer = emptyAnswer
)

func (t *table) answer(column int, r row) string { return t.values[column][r[column]] }

// A sampledSite is a site in the code of a sampled change.
type sampledSite struct {
	row    row
	change *sampledChange
	// dropped is set for code that was reviewed and not merged, and mended if that is because the request was met.
	dropped, mended bool
	// line is where it is pointed at, from 0.
	line        int
	annotations []string
}

// A stream is sites in the order of the sample. A common one stops early.
type stream struct {
	request lesson.Request
	sites   []*sampledSite
	// searched is the share of the sample's weight that was searched for them.
	searched float64
	open     bool
}

func tabulate(candidates []*candidate) []*table {
	var tables []*table
	byKey := map[string]*table{}
	for _, c := range candidates {
		key := c.Key()
		if c.point != nil {
			key = c.ID
		}
		if byKey[key] == nil {
			byKey[key] = &table{Target: c.Target, point: c.point}
			tables = append(tables, byKey[key])
		}
		c.table, c.passed.request = byKey[key], c.Request
		c.table.candidates = append(c.table.candidates, c)
	}
	for _, t := range tables {
		t.chooseColumns()
	}
	return tables
}

// chooseColumns takes the facts that some asked site has, and gives the asks their rows.
func (t *table) chooseColumns() {
	var asks []*ask
	for _, c := range t.candidates {
		asks = append(asks, c.asks...)
	}
	chosen := map[facts.Fact]bool{}
	for _, a := range asks {
		for fact := range a.answers {
			if !chosen[fact] {
				chosen[fact], t.columns = true, append(t.columns, fact)
			}
		}
	}
	slices.SortFunc(t.columns, facts.Compare)
	t.sheet = facts.NewSheet(t.columns)
	t.values, t.codes = make([][]string, len(t.columns)), make([]map[string]answerCode, len(t.columns))
	for _, a := range asks {
		a.row = make(row, len(t.columns))
	}
	for i, fact := range t.columns {
		t.values[i], t.codes[i] = []string{unknownAnswer: "", emptyAnswer: ""}, map[string]answerCode{"": emptyAnswer}
		for _, a := range asks {
			answer := a.answers[fact]
			if _, ok := t.codes[i][answer]; !ok {
				t.codes[i][answer], t.values[i] = answerCode(len(t.values[i])), append(t.values[i], answer)
			}
			a.row[i] = t.codes[i][answer]
		}
	}
	for _, a := range asks {
		a.answers = nil
	}
}

func (t *table) newSampledSite(site facts.Site, known *facts.Answers, in *sampledChange, dropped bool) *sampledSite {
	p := &sampledSite{row: slices.Repeat(row{emptyAnswer}, len(t.columns)), change: in, dropped: dropped}
	t.sheet.Fill(site, known, func(i int, answer string) {
		if p.row[i] = t.codes[i][answer]; p.row[i] != unknownAnswer {
			return
		}
		// A guard on a type accepts its subtypes, so they count as that type here too.
		broader := site.BroaderAnswers(t.columns[i])
		if j := slices.IndexFunc(broader, func(name string) bool { return t.codes[i][name] > emptyAnswer }); j >= 0 {
			p.row[i] = t.codes[i][broader[j]]
		}
	})
	for _, label := range site.Annotations() {
		p.annotations = append(p.annotations, unique.Make(label).Value())
	}
	return p
}
