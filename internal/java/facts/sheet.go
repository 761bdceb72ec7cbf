package facts

import (
	"maps"
	"slices"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A Sheet is a list of facts that is prepared to be asked at many sites.
type Sheet struct {
	subjects []subjectColumns
	// others are the columns that are about no node, or whose answers are not remembered.
	others []int
	facts  []Fact
}

// subjectColumns are the columns of a sheet that are about one subject, with the numbers of their questions.
type subjectColumns struct {
	subject            string
	columns, questions []int
}

// questionNames numbers the questions that the miner tries.
var questionNames = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(questions)) })

// NewSheet takes the facts in the order of the columns.
func NewSheet(facts []Fact) *Sheet {
	s := &Sheet{facts: facts}
	for column, fact := range facts {
		number, isNumbered := slices.BinarySearch(questionNames(), fact.Question)
		if !isNumbered || fact.Subject == Path || fact == Namesake {
			s.others = append(s.others, column)
			continue
		}
		i := slices.IndexFunc(s.subjects, func(c subjectColumns) bool { return c.subject == fact.Subject })
		if i < 0 {
			i, s.subjects = len(s.subjects), append(s.subjects, subjectColumns{subject: fact.Subject})
		}
		about := &s.subjects[i]
		about.columns, about.questions = append(about.columns, column), append(about.questions, number)
	}
	return s
}

// Answers remembers what sheets have asked in one file, whose sites have most of their subjects in common.
type Answers struct {
	ofNode map[*syntax.Node][]rememberedAnswer // by the number of the question
	ofPath map[string]string
}

type rememberedAnswer struct {
	text    string
	isKnown bool
}

// NewAnswers returns the answers of a file of which nothing has been asked.
func NewAnswers() *Answers {
	return &Answers{map[*syntax.Node][]rememberedAnswer{}, map[string]string{}}
}

// Fill calls take with each answer at a site that is not empty. It is what Site.Answer would give.
func (s *Sheet) Fill(site Site, known *Answers, take func(column int, answer string)) {
	names := questionNames()
	for _, about := range s.subjects {
		n := site.Subject(about.subject)
		if n == nil {
			continue
		}
		answers := known.ofNode[n]
		if answers == nil {
			answers = make([]rememberedAnswer, len(names))
			known.ofNode[n] = answers
		}
		for i, number := range about.questions {
			if !answers[number].isKnown {
				answers[number] = rememberedAnswer{questions[names[number]](site.File, n), true}
			}
			if answer := answers[number].text; answer != "" {
				take(about.columns[i], answer)
			}
		}
	}
	for _, column := range s.others {
		if answer := known.answer(site, s.facts[column]); answer != "" {
			take(column, answer)
		}
	}
}

func (a *Answers) answer(site Site, fact Fact) string {
	if fact.Subject != Path {
		return site.Answer(fact)
	}
	if a.ofPath[fact.Question] == "" {
		a.ofPath[fact.Question] = site.Answer(fact)
	}
	return a.ofPath[fact.Question]
}
