// Package choose gets comments from a model that is too small to write any. Code proposes
// small edits, the model says which would make the code read more as code usually does, and
// asks.toml has the comment for each kind. It does not check the comments, and knows nothing of a team.
package choose

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
)

const (
	// maxQuestions bounds the model's work on one subject, and maxOptions that on one question.
	maxQuestions, maxOptions = 8, 4
	// The model reads linesBefore lines ahead of the first edit, and at most maxEdited lines that have one.
	linesBefore, maxEdited = 4, 3
	// maxLine is the most bytes of a line that is read.
	maxLine = 200
)

// A Model knows how code and English usually go.
type Model interface {
	// Likelihoods returns the logarithm of each text's probability, up to a constant that they share.
	Likelihoods(ctx context.Context, texts []string) ([]float64, error)
	// Words returns the common words, in lower case.
	Words(ctx context.Context) ([]string, error)
}

// Code is what is under review.
type Code struct {
	*syntax.File
	Lines *text.Lines
	// Spans are whole lines, in order.
	Spans []text.Span
	// IsNew reports whether a line, counted from 0, may be commented on.
	IsNew func(line int) bool

	// jargon has the words that isJargon takes to be meant.
	jargon map[string]bool
}

// A question asks whether some code would be better in one of a few other ways.
type question struct {
	// notice names what was noticed, as asks.toml does.
	notice string
	// at is the offset that the comment is about. The code has old there, and in count places in all.
	at, count int
	old       string
	// isApart says that it is worth asking even after another of its kind was answered.
	isApart bool
	options []option
}

type option struct {
	// edits are in order, and none spans lines.
	edits []text.Edit
	// new is what they put in.
	new string
	// isFix says that the edits are all that is asked for, and are on one line. Otherwise they bring in a new name.
	isFix bool
}

// Comments returns those that the model chose, the gravest first. Most often there are none.
func Comments(ctx context.Context, model Model, c *Code) (comments []brief.Comment, _ error) {
	words, err := model.Words(ctx)
	if err != nil {
		return nil, err
	}
	known := newDictionary(words)
	questions := slices.Concat(c.slips(), c.misspellings(known), c.grammar(known), c.poorNames(known), c.bareLiterals(), c.repeats())
	questions = slices.DeleteFunc(questions, func(q question) bool {
		line := c.Lines.Line(q.at)
		return q.rank() < 0 || len(q.options) == 0 || !c.IsNew(line) || len(c.Lines.Text(line)) > maxLine
	})
	slices.SortStableFunc(questions, func(a, b question) int { return a.rank() - b.rank() })
	answered := map[string]bool{}
	for _, q := range questions[:min(len(questions), maxQuestions)] {
		if answered[q.notice] && !q.isApart || len(comments) == brief.MaxComments {
			continue
		}
		chosen, err := c.ask(ctx, model, q)
		if err != nil {
			return nil, err
		} else if chosen != nil {
			answered[q.notice], comments = true, append(comments, c.placed(q, *chosen))
		}
	}
	return comments, nil
}

// ask returns nil if the model prefers the code as it is, or has no room to compare.
func (c *Code) ask(ctx context.Context, model Model, q question) (*option, error) {
	options := q.options[:min(len(q.options), maxOptions)]
	lines := c.linesToRead(options[0].edits)
	texts := []string{c.excerpt(lines, nil)}
	for _, o := range options {
		texts = append(texts, c.excerpt(lines, o.edits))
	}
	scores, err := model.Likelihoods(ctx, texts)
	if errors.Is(err, chat.ErrTooLong) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	best := slices.Index(scores[1:], slices.Max(scores[1:]))
	if scores[1+best]-scores[0] < q.ask().Margin {
		return nil, nil
	}
	return &options[best], nil
}

func (c *Code) linesToRead(edits []text.Edit) (lines []int) {
	for _, edit := range edits {
		lines = append(lines, c.Lines.Line(edit.Span.Start))
	}
	lines = slices.Compact(lines)
	lines = lines[:min(len(lines), maxEdited)]
	for line, count := lines[0]-1, 0; line >= 0 && count < linesBefore; line-- {
		if strings.TrimSpace(c.Lines.Text(line)) != "" {
			lines, count = slices.Insert(lines, 0, line), count+1
		}
	}
	return slices.DeleteFunc(lines, func(line int) bool { return len(c.Lines.Text(line)) > maxLine })
}

// excerpt drops the indentation, which costs tokens and says little.
func (c *Code) excerpt(lines []int, edits []text.Edit) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(c.edited(line, edits) + "\n")
	}
	return out.String()
}

// edited returns a line, trimmed, with those of the edits that are on it.
func (c *Code) edited(line int, edits []text.Edit) string {
	span := c.Lines.Trimmed(line)
	var own []text.Edit
	for _, edit := range edits {
		if span.Contains(edit.Span) {
			own = append(own, text.Edit{Span: text.Span{Start: edit.Span.Start - span.Start, End: edit.Span.End - span.Start}, Text: edit.Text})
		}
	}
	return text.Apply(span.Of(c.Source), own)
}

func (c *Code) placed(q question, chosen option) brief.Comment {
	line, comment := c.Lines.Line(q.at), q.comment(chosen)
	comment.Line, comment.Code = line+1, c.edited(line, nil)
	if chosen.isFix {
		comment.Replacement = new(c.edited(line, chosen.edits))
	}
	return comment
}

// walk visits the nodes under review, as syntax.Node.Walk does.
func (c *Code) walk(visit func(*syntax.Node) bool) {
	c.Root.Walk(func(n *syntax.Node) bool {
		if c.has(n.Span) {
			return visit(n)
		}
		return text.Touches(c.Spans, n.Span)
	})
}

func (c *Code) has(span text.Span) bool {
	i, _ := slices.BinarySearchFunc(c.Spans, span.End, func(s text.Span, end int) int { return s.End - end })
	return i < len(c.Spans) && c.Spans[i].Contains(span)
}

// variables returns those that are declared under review, in order.
func (c *Code) variables() (declared []*syntax.Variable) {
	c.walk(func(n *syntax.Node) bool {
		if n.Is("identifier") {
			if v := c.Variable(n); v != nil && v.Name == n {
				declared = append(declared, v)
			}
		}
		return true
	})
	return declared
}

// uses returns the names that mean a variable, after the one that declares it.
func (c *Code) uses(v *syntax.Variable) []*syntax.Node {
	return slices.DeleteFunc(slices.Clone(c.Identifiers(v.Name.Text)), func(n *syntax.Node) bool { return n.Start <= v.Name.Start || c.Variable(n) != v })
}

func replacing(nodes []*syntax.Node, with string) (edits []text.Edit) {
	for _, n := range nodes {
		edits = append(edits, text.Edit{Span: n.Span, Text: with})
	}
	return edits
}

// spelled returns a node's tokens without the space between them.
func spelled(n *syntax.Node) string { return strings.Join(syntax.Tokens(n), "") }
