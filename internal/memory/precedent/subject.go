package precedent

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

const (
	// maxCommentWords and maxCommentedLines are the size past which a comment is about its own design.
	maxCommentWords, maxCommentedLines = 60, 8
	// minUnnamedWords is the fewest words that mean something without naming any code, as "not needed" does not.
	minUnnamedWords = 5
	// maxCore is the most tokens that a comment is about, and maxRemedy the most that are put in their place.
	maxCore, maxRemedy = 12, 24
)

// A tie is how a comment is known to be about some tokens that its answer changed.
type tie int

const (
	// byName: it names what was removed.
	byName tie = iota
	// bySelection: the reviewer marked it.
	bySelection
	// byRemedy: it names what was put there.
	byRemedy
	// byLine: they are all that was commented on.
	byLine
)

// A subject is what a comment was about, as conditions that other code can meet.
type subject struct {
	Thread int
	// Pattern has the text or the form of each token that was changed, and of those around them. The first changed one is at Core.
	Pattern []string
	Core    int
	// InBody tells statements from a signature, and Callee is the method in whose arguments the core is.
	InBody bool
	Callee string
	// NeedsCallee says that it must be the same one.
	NeedsCallee bool
	// Lines is the number of commented lines, and Features are theirs.
	Lines    int
	Features []uint32
	// The comment names Near in those lines and Names in their member, and asks for Remedy, which they lacked.
	Near, Names, Remedy []string
	// Words are those that it shares with its member. Topics are its others that are words of the team's code.
	Words, Topics []string

	Signs    signs
	Evidence evidence
}

// An answer is what became of a thread's code. Where no edit is known, after is before.
type answer struct {
	*thread.Thread
	before, after *code
	// start and end bound the commented tokens, and hunks are the edits that touch them.
	start, end int
	hunks      []diff.Hunk
	// mentions are the names that the comment sets off as code, and words all its words, in lower case.
	mentions []string
	words    map[string]int
	// had and has count the member's tokens.
	had, has map[string]int
}

// subjectOf fails for a comment that does not stand alone, was not acted on, or cannot be tied to an edit.
// It may load the answer into after.
func subjectOf(t *thread.Thread, before, after *code) (subject, bool) {
	prose, _ := thread.CutSuggestion(t.Comment)
	length := len(strings.Fields(prose))
	isOnFewLines, isBrief := t.Line > 0 && t.EndLine-t.Line < maxCommentedLines, 2 <= length && length <= maxCommentWords
	if !isOnFewLines || !isBrief {
		return subject{}, false
	}
	a := answerTo(t, prose, before, after)
	if a == nil {
		return subject{}, false
	}
	remedy := a.remedy()
	how, from, to := a.core(remedy)
	isBare := how != byName && len(remedy) == 0 && length < minUnnamedWords
	isSmall := from < to && to-from <= maxCore
	if !isSmall || isBare || !a.isJudgedInPlace(from, to, remedy) {
		return subject{}, false
	}
	if !StandsAlone(prose) || ofItsSetting().MatchString(prose) { // last, since these cost most
		return subject{}, false
	}
	core := before.tokens[from:to]
	s := subject{
		InBody: from >= before.bodyStart(), Callee: before.calleeAt(from), Lines: t.EndLine - t.Line + 1, Remedy: remedy,
		Signs: signs{
			Tie: how, IsDirective: directive().MatchString(prose), IsInquiry: inquiry().MatchString(prose), IsUnconfirmed: a.after == before,
			IsGeneral: !slices.ContainsFunc(core, token.isOfTheTeam),
		},
	}
	s.Pattern, s.Core = a.pattern(from, to)
	for _, t := range before.tokens[a.start:a.end] {
		if a.names(t) && (t.form == t.Text || slices.Contains(a.mentions, t.Text)) {
			s.Near = append(s.Near, t.Text)
		}
	}
	for _, name := range a.mentions {
		if a.had[name] > 0 {
			s.Names = append(s.Names, name)
		} else {
			s.Remedy = append(s.Remedy, name)
		}
	}
	// "Name this number" holds in any call, but "use DEFAULT_PORT", or what is said of an operator, only in the same one.
	hasName := slices.ContainsFunc(core, func(t token) bool { return t.isVocabulary() && !t.isLiteral() })
	s.NeedsCallee = !hasName && (len(s.Remedy) > 0 || !core[0].isLiteral())
	s.Remedy = append(s.Remedy, a.spelledOut(prose, core)...)
	isInMember, asked := stemFinder(t.Code), stems(strings.Join(remedy, " "))
	for _, word := range stems(prose) {
		switch {
		case lex.IsKeyword(word), slices.Contains(asked, word):
		case isInMember(word):
			s.Words = append(s.Words, word)
		default:
			s.Topics = append(s.Topics, word)
		}
	}
	return s, len(s.Pattern) > 1
}

// answerTo returns nil if the comment was declined, or its lines are known to have stayed.
func answerTo(t *thread.Thread, prose string, before, after *code) *answer {
	a := &answer{Thread: t, before: before}
	a.start, a.end = before.on(t.Line-1, t.EndLine-1)
	switch {
	case a.start == a.end || t.Outcome() == thread.Declined:
		return nil
	case t.Suggestion != nil:
		a.after = after.load(t.Code[:before.tokens[a.start].Start] + *t.Suggestion + "\n" + t.Code[before.tokens[a.end-1].End():])
	case t.Revision != nil && t.Revision.Changed:
		a.after = after.load(t.Revision.Code)
	case t.Revision == nil || t.Outcome() == thread.Fixed:
		a.after = before
	default:
		return nil
	}
	old, updated := texts(before.tokens), texts(a.after.tokens)
	a.hunks = slices.DeleteFunc(diff.Hunks(old, updated), func(h diff.Hunk) bool { return !touches(h, a.start, a.end) })
	if a.after != before && len(a.hunks) == 0 {
		return nil
	}
	a.had, a.has = counts(old), counts(updated)
	a.mentions, a.words = lex.Mentions(prose), counts(strings.FieldsFunc(strings.ToLower(prose), separatesWords))
	return a
}

// touches reports whether a hunk replaces any of a range of tokens, or inserts in it or at its edge.
func touches(h diff.Hunk, start, end int) bool {
	if h.Old == h.OldEnd {
		return start <= h.Old && h.Old <= end
	}
	return h.Old < end && start < h.OldEnd
}

func separatesWords(r rune) bool {
	isDigit, isLetter := '0' <= r && r <= '9', 'a' <= r && r <= 'z'
	return !isDigit && !isLetter && r != '_'
}

// names reports whether the comment names a token. Some keywords are too common in prose to tell.
func (a *answer) names(t token) bool {
	word := strings.ToLower(t.Text)
	isProse := len(word) < 3 || isFunctionWord[word] || isCommonKeyword[word]
	if t.Text == `""` {
		return strings.Contains(a.Comment, t.Text)
	}
	return t.Kind == lex.Word && (slices.Contains(a.mentions, t.Text) || a.words[word] > 0 && !isProse)
}

func (a *answer) isEdited(i int) bool {
	return slices.ContainsFunc(a.hunks, func(h diff.Hunk) bool { return h.Old <= i && i < h.OldEnd })
}

// remedy returns the keywords, types, methods and members that the comment names and the answer brought in.
func (a *answer) remedy() (names []string) {
	for _, h := range a.hunks {
		for _, t := range a.after.tokens[h.New:h.NewEnd] {
			if h.NewEnd-h.New <= maxRemedy && t.isVocabulary() && a.names(t) && a.has[t.Text] > a.had[t.Text] {
				names = append(names, t.Text)
			}
		}
	}
	return names
}

// spelledOut returns the runs of three tokens, joined by spaces, in which a comment writes a name of the core another way, as in "ArrayList<>".
func (a *answer) spelledOut(prose string, core []token) (runs []string) {
	said := lex.Code(strings.ReplaceAll(prose, "'", " ")) // an apostrophe opens no literal
	names, old := texts(core), spaced(a.before.tokens)
	for i := 0; i+3 <= len(said); i++ {
		run := strings.Join(lex.Texts(said[i:i+3]), " ")
		startsWithName := said[i].Kind == lex.Word && said[i+1].Kind == lex.Symbol && slices.Contains(names, said[i].Text)
		if startsWithName && !strings.Contains(old, " "+run+" ") {
			runs = append(runs, run)
		}
	}
	return runs
}

// core returns the range of the tokens that the comment is about, which is empty if nothing tells.
func (a *answer) core(remedy []string) (how tie, from, to int) {
	var named, edited []int
	for i := a.start; i < a.end; i++ {
		if t := a.before.tokens[i]; a.after == a.before && t.isVocabulary() && a.names(t) {
			named = append(named, i)
		} else if a.isEdited(i) {
			edited = append(edited, i)
			if t.isVocabulary() && a.names(t) && a.has[t.Text] < a.had[t.Text] {
				named = append(named, i)
			}
		}
	}
	from, to = a.selection()
	isSelected := to-from <= maxCore && slices.ContainsFunc(edited, func(i int) bool { return from <= i && i < to })
	switch {
	case len(named) > 0 && isSelected:
		return byName, min(named[0], from), max(named[len(named)-1]+1, to)
	case len(named) > 0:
		return byName, named[0], named[len(named)-1] + 1
	case isSelected:
		return bySelection, from, to
	}
	for _, h := range a.hunks {
		if !slices.ContainsFunc(a.after.tokens[h.New:h.NewEnd], func(t token) bool { return slices.Contains(remedy, t.Text) }) {
			continue
		} else if h.Old == h.OldEnd {
			return byRemedy, max(h.Old-1, a.start), min(h.Old+2, a.end)
		}
		return byRemedy, max(h.Old, a.start), min(h.OldEnd, a.end)
	}
	if len(edited) > 0 {
		return byLine, a.start, a.end
	}
	return byLine, 0, 0
}

// selection returns the range of the tokens that the reviewer marked, or an empty one.
func (a *answer) selection() (from, to int) {
	marked, tokens := lex.Texts(lex.Code(a.Selection)), texts(a.before.tokens[a.start:a.end])
	for i := 0; i+len(marked) <= len(tokens); i++ {
		if slices.Equal(tokens[i:i+len(marked)], marked) {
			return a.start + i, a.start + i + len(marked)
		}
	}
	return 0, 0
}

var (
	// needsOtherCode has the keywords that only the rest of a class or project can show to be wrong.
	needsOtherCode = setOf("public protected private static")
	// isStructure has the keywords that are as often right as wrong, whatever is next to them.
	isStructure = setOf("if for while do switch case default try catch finally return throw break continue this new void class")
	// isCommonKeyword has those that prose uses in other senses.
	isCommonKeyword = setOf("new class return")
	// isConstruct has the operators that reviewers ask to have written another way.
	isConstruct = setOf("+ ? ->")
)

// isJudgedInPlace reports whether a core shows all that a request rests on. Whether a value can be null, or a block
// or a throws clause is needed, depends on other code, and what was wrong with a variable's name or a string's words is not in its form.
func (a *answer) isJudgedInPlace(from, to int, remedy []string) bool {
	isTelling := false
	for i := from; i < to; i++ {
		t, previous := a.before.tokens[i], a.before.tokens[max(i-1, 0)]
		if isNeedlessTry := t.Text == "try" && len(remedy) == 0; isNeedlessTry || dependsOnOtherCode(t, previous) {
			return false
		}
		isTelling = isTelling || t.isTelling()
	}
	return isTelling
}

func dependsOnOtherCode(t, previous token) bool {
	switch {
	case t.Text == "throws", previous.Text == "throws":
		return true
	case t.Text == "null":
		return previous.Text == "==" || previous.Text == "!="
	case t.Text == "else":
		return previous.form != endAfterJump
	case t.Text == "true", t.Text == "false":
		return previous.Text == "return"
	}
	return needsOtherCode[t.Text]
}

// isOfTheTeam reports whether a token is a name that neither the language nor the JDK has.
func (t token) isOfTheTeam() bool {
	return t.isVocabulary() && !lex.IsKeyword(t.Text) && !jdk.HasName(t.Text)
}

// isTelling reports whether a token can be wrong by its form alone.
func (t token) isTelling() bool {
	isMagic := t.shape == anyNumber || t.Text == `""`
	return isMagic || isConstruct[t.Text] || t.isVocabulary() && !isStructure[t.Text]
}

// pattern returns a core with the token before it and the one after, or the start of its arguments. It takes
// more until the answer has undone it, so that code which meets the request does not match; or else it is nil.
func (a *answer) pattern(from, to int) (pattern []string, core int) {
	const mostWidenings = 3
	start, end := max(from-1, a.start), to+1
	if a.before.text(from) == "else" { // which may start a line, and means nothing without the block before
		start = max(from-1, 0)
	}
	if a.before.text(to) == "(" {
		end++
	}
	for widenings := range mostWidenings + 1 {
		start, end = max(start-widenings%2, 0), min(end+min(widenings, 1), a.end)
		pattern = nil
		for _, t := range a.before.tokens[start:end] {
			if t.Kind == lex.Word && slices.Contains(a.mentions, t.Text) {
				pattern = append(pattern, t.Text)
			} else {
				pattern = append(pattern, t.form)
			}
		}
		if a.after == a.before || len(pattern) > 0 && a.after.count(pattern) < a.before.count(pattern) {
			return pattern, from - start
		}
	}
	return nil, 0
}

// calleeAt returns the method or keyword before the parentheses that hold a token, or "".
func (c *code) calleeAt(position int) string {
	depth := 0
	for i := position - 1; i >= max(position-maxLineTokens, 0); i-- {
		switch c.text(i) {
		case ";", "{", "}":
			return ""
		case ")":
			depth++
		case "(":
			if depth--; depth < 0 {
				return c.text(i - 1)
			}
		}
	}
	return ""
}
