package mine

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// maxSalient is the most tokens of one edit that are each taken for what it was about.
const maxSalient = 6

// A reading is one guess at what a comment asked for, from an edit that followed it.
type reading struct {
	lesson.Request
	// offset is where its site starts in the thread's code, and nodeKinds what that node may be.
	offset    int
	nodeKinds []string
	// fixes are the edit that was made, at each level that gives a template.
	fixes []lesson.Fix
	// newNames are those that the edit brought in.
	newNames []string
	// wrapsVariable is set if the edit only puts a variable into a call.
	wrapsVariable bool
	// suggested is set if the reviewer wrote the edit out.
	suggested bool
	// deletes is set if nothing took the site's place.
	deletes bool
	// edit is set on the readings whose shape is all of the site's code, which may be unified with others.
	edit pattern.Edit
	// instance is what the edit had where the request leaves something open; see candidate.isEarned.
	instance string
}

// beforeAndAfter returns a thread's code before and after its request was met.
func beforeAndAfter(t *thread.Thread) (before, after string, ok bool) {
	switch {
	case t.Outcome() == thread.Declined:
		return "", "", false
	case t.Suggestion != nil && t.Line > 0:
		lines := text.NewLines(t.Code)
		return t.Code, t.Code[:lines.Span(t.Line-1).Start] + *t.Suggestion + t.Code[lines.Span(t.EndLine-1).End:], true
	case t.Revision == nil || t.Revision.Code == t.Code:
		return "", "", false
	}
	return t.Code, t.Revision.Code, true
}

// fragments has the code of threads, parsed, by its text.
type fragments map[string]fragment

// A fragment is code that stands at offset in a file made for it. The file is nil past a limit of the parser.
type fragment struct {
	file   *syntax.File
	offset int
}

func (all fragments) parse(code string) fragment {
	parsed, isKnown := all[code]
	if !isKnown {
		source, offset := syntax.CompleteFile(code)
		file, _ := syntax.Parse("", source)
		parsed = fragment{file, offset}
		all[code] = parsed
	}
	return parsed
}

// readingsOf takes every edit near a thread's comment for a request.
func readingsOf(t *thread.Thread, parsed fragments) []reading {
	before, after, ok := beforeAndAfter(t)
	if !ok {
		return nil
	}
	reviewed, revised := parsed.parse(before), parsed.parse(after)
	if strings.TrimSpace(after) == "" && reviewed.offset == 0 {
		revised.file, _ = syntax.Parse("", "")
		revised.offset = 0
	}
	if reviewed.file == nil || revised.file == nil || reviewed.offset != revised.offset {
		return nil
	}
	old, updated, offset := reviewed.file, revised.file, reviewed.offset
	oldSource, newSource := old.Source, updated.Source
	near := commentedSpan(t, offset)

	var all []reading
	add := func(n *syntax.Node, r reading) {
		r.offset, r.nodeKinds, r.suggested = n.Start-offset, []string{n.Kind}, t.Suggestion != nil
		if r.offset >= 0 && n.Kind != "ERROR" {
			all = append(all, r)
		}
	}
	changes := pattern.Diff(old, updated, near)
	for _, change := range append(changes.Labels, pattern.DiffLines(old, updated, near)...) {
		add(change.Before, reading{Request: labelRequest(change)})
	}
	for _, e := range changes.Rewrites {
		isBroken := old.HasProblemIn(e.Before[0].Span) || len(e.After) > 0 && updated.HasProblemIn(e.After[0].Span)
		if isBroken || isPartOfName(e.Before[0]) {
			continue
		}
		requests, fixes := codeRequests(e, t.Comment, oldSource, newSource)
		newNames := slices.DeleteFunc(syntax.Tokens(e.After...), func(token string) bool { return strings.Contains(before, token) })
		wraps := wrapsVariable(e)
		for _, request := range requests {
			r := reading{Request: request, fixes: fixes, newNames: newNames, wrapsVariable: wraps, deletes: len(e.After) == 0}
			if shape := request.Shape; shape[0] == requests[0].Shape[0] && shape[0].Children != nil && isWorthUnifying(e) {
				r.edit.Before = shape
				if len(fixes) > 0 && fixes[0].Before[0] == shape[0] {
					r.edit.After = fixes[0].After
				}
			}
			add(e.Before[0], r)
		}
	}
	details := &detailReader{thread: t, source: newSource, offset: offset, near: near}
	for _, p := range changes.Pairs {
		if p.Before.Start >= offset && !old.HasProblemIn(p.Before.Span) && !updated.HasProblemIn(p.After.Span) {
			details.read(p)
		}
	}
	return append(all, details.readings...)
}

func labelRequest(change pattern.LabelChange) lesson.Request {
	r := lesson.Request{Kind: lesson.Declaration, Remove: change.Remove, Add: change.Add}
	r.Shape = pattern.Run{{Kind: change.Before.Kind}}
	if change.Before.Kind == syntax.LineKind {
		r.Kind = lesson.Line
	} else if strings.Contains(change.Remove, " ") && change.Add != "" {
		r.Shape[0].Kind = "" // see lesson.Request.IsReordering
	}
	return r
}

// isPartOfName reports whether a node is one part of a call or of a qualified name. The node around it says more.
func isPartOfName(n *syntax.Node) bool {
	isCalledName := n.Field == "name" && n.Parent.Is("method_invocation")
	return isCalledName || n.Field == "field" || n.Parent.Is("scoped_identifier", "scoped_type_identifier")
}

func wrapsVariable(e pattern.Rewrite) bool {
	if len(e.After) != 1 || e.Before[0].HasDescendant("argument_list") || len(salientTokens(e.Before, e.After, "")) > 0 {
		return false
	}
	return e.After[0].Find(func(n *syntax.Node) bool {
		return n.Is("argument_list") && len(n.Children) == 3 && n.Children[1].IsVariableName()
	}) != nil
}

// codeRequests pairs each target that a rewrite could be about with each action that it could be.
func codeRequests(e pattern.Rewrite, comment, oldSource, newSource string) (requests []lesson.Request, fixes []lesson.Fix) {
	n := e.Before[0]
	removed, added := salientTokens(e.Before, e.After, comment), salientTokens(e.After, e.Before, comment)
	onlyDropsTypeArguments := len(added) == 0 && len(e.Before) == 1 && n.Is("type_arguments")
	seen := map[string]bool{}
	for _, level := range []pattern.Level{pattern.Exact, pattern.Unnamed, pattern.AnyString, pattern.Loose} {
		before, after := pattern.Generalise(e, level, oldSource, newSource)
		if before == nil || seen[before.Key()] {
			continue
		}
		seen[before.Key()] = true
		givesTemplate := level <= pattern.Unnamed || onlyDropsTypeArguments
		if after != nil && givesTemplate && e.IsSelfContained() {
			fixes = append(fixes, lesson.Fix{Before: before, After: after})
		}
		requests = append(requests, requestsOnShape(n, before, after, removed, added)...)
	}
	switch {
	case len(e.After) == 0:
		fixes = append(fixes, lesson.Fix{Before: pattern.Run{{Kind: n.Kind}}, After: pattern.Run{}})
	case len(e.After) == 1 && e.After[0].Text == "var" && n.Field == "type": // it stands for any type
		fixes = append(fixes, lesson.Fix{Before: pattern.Run{{}}, After: pattern.Run{{Kind: e.After[0].Kind, Text: "var"}}})
	}
	requests = append(requests, requestsOnNodeKind(e, removed, added)...)
	for i := range requests {
		requests[i].Kind = lesson.Code
	}
	return requests, fixes
}

// requestsOnShape returns the requests whose target is a pattern of the code at n.
func requestsOnShape(n *syntax.Node, before, after pattern.Run, removed, added []string) (requests []lesson.Request) {
	target := lesson.Target{Shape: before}
	if before[0].Children == nil {
		if before[0].Text == "" {
			return nil
		}
		target.Role = n.Role()
	}
	leaves := before.Leaves()
	for _, token := range removed {
		if slices.ContainsFunc(leaves, func(p *pattern.Pattern) bool { return p.Text == token }) {
			requests = append(requests, lesson.Request{Target: target, Remove: token})
		}
	}
	for _, token := range added {
		requests = append(requests, lesson.Request{Target: target, Add: token})
	}
	if len(added) == 0 && len(after) > 0 {
		requests = append(requests, lesson.Request{Target: target, Becomes: after.String()})
	}
	return requests
}

// requestsOnNodeKind returns the requests whose target is any node of the same kind, or in the same role.
func requestsOnNodeKind(e pattern.Rewrite, removed, added []string) (requests []lesson.Request) {
	n := e.Before[0]
	target := lesson.Target{Shape: pattern.Run{{Kind: n.Kind}}}
	if !n.Parent.IsBlock() {
		target.Role = n.Role()
	}
	if len(e.After) == 0 {
		return []lesson.Request{{Target: target, Becomes: lesson.Nothing}}
	}
	for _, token := range added {
		requests = append(requests, lesson.Request{Target: target, Add: token})
		if target.Role != "" {
			requests = append(requests, lesson.Request{Target: lesson.Target{Role: target.Role, Shape: pattern.Run{{}}}, Add: token})
		}
	}
	for _, token := range removed {
		// Removing the keyword that makes a statement says only that it was rewritten.
		i := slices.IndexFunc(n.Children, func(child *syntax.Node) bool { return child.Text == token && child.IsSyntax() })
		if i > 0 && !n.IsMember() || i == 0 && n.IsBlock() {
			requests = append(requests, lesson.Request{Target: target, Remove: token})
		}
	}
	return requests
}

// salientTokens returns the tokens that one side of an edit has more of than the
// other, but for punctuation and variables. Of many, it keeps the first and those that the comment names.
func salientTokens(side, other []*syntax.Node, comment string) []string {
	counts := map[string]int{}
	for _, token := range syntax.Tokens(other...) {
		counts[token]++
	}
	var tokens []string
	for _, leaf := range syntax.Leaves(side...) {
		counts[leaf.Text]--
		if counts[leaf.Text] < 0 && isSalient(leaf) && !slices.Contains(tokens, leaf.Text) {
			tokens = append(tokens, leaf.Text)
		}
	}
	if len(tokens) <= maxSalient {
		return tokens
	}
	said := lex.Texts(lex.Code(strings.NewReplacer("'", " ", `"`, " ", "/", " ").Replace(comment)))
	tokens = append(tokens[:1], slices.DeleteFunc(tokens[1:], func(token string) bool { return !slices.Contains(said, token) })...)
	return tokens[:min(len(tokens), maxSalient)]
}

func isSalient(leaf *syntax.Node) bool {
	switch leaf.Text {
	case "(", ")", "}", "[", "]", ",", ";", ".", ":", "@":
		return false
	case "=":
		return leaf.Parent.Is("assignment_expression")
	}
	isIncidental := leaf.IsVariableName() || leaf.Is("string_literal", "character_literal") || leaf.Parent.Is("type_arguments", "scoped_identifier")
	return !leaf.IsModifier && !isIncidental
}
