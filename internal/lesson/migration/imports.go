package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/survey"
)

// minRemovals is how many independent commits must have dropped an import, with nothing in its place, to show that it is unwanted.
const minRemovals = 6

// importLessons returns a lesson for each class, or static member, that files are being moved off.
func (m *miner) importLessons() (lessons []*lesson.Lesson) {
	for _, imported := range slices.Sorted(maps.Keys(m.drops)) {
		if drops := m.drops[imported]; len(drops) >= 2 {
			if l := m.importLesson(imported, drops); l != nil {
				lessons = append(lessons, l)
			}
		}
	}
	return lessons
}

func symbolOfImport(imported string) lesson.Symbol {
	if path, isStatic := strings.CutPrefix(imported, "static "); isStatic {
		return lesson.SymbolOf(strings.TrimSuffix(path, "."+importedName(path)), importedName(path))
	}
	return lesson.Symbol(imported)
}

// usualSuccessor returns the import that took another's place in most of the edits that dropped it, with those edits.
func usualSuccessor(imported string, drops []drop) (successor string, edits []*edit) {
	bySuccessor := map[string][]*edit{}
	for _, d := range drops {
		for _, other := range d.successors {
			bySuccessor[other] = append(bySuccessor[other], d.edit)
		}
	}
	for _, other := range slices.Sorted(maps.Keys(bySuccessor)) {
		count := len(bySuccessor[other])
		if count > len(edits) || count == len(edits) && importedName(other) == importedName(imported) {
			successor, edits = other, bySuccessor[other]
		}
	}
	if float64(len(edits)) < minAgreement*float64(len(drops)) {
		return "", nil
	}
	return successor, edits
}

func (m *miner) importLesson(imported string, drops []drop) *lesson.Lesson {
	successor, edits := usualSuccessor(imported, drops)
	if successor == "" {
		for _, d := range drops {
			edits = append(edits, d.edit)
		}
	}
	e := evidence{edits: edits, files: len(edits), newName: successor}
	isInScope := inScope(edits)
	for _, f := range m.today.Importers(imported) {
		if isInScope(f) {
			e.left++
			if writer := m.writerOf(f.Path, imported); writer >= 0 {
				e.writers = append(e.writers, writer)
			}
		}
	}
	e.isDeprecated = true // the most that could speak for it, before anything is parsed
	if m.confidence(e) == 0 {
		return nil
	}
	old := symbolOfImport(imported)
	file, shape := m.parseImport(edits[0].Path, imported)
	if shape == nil {
		return nil
	}
	oldState := m.stateOfSymbol(types.For(file), old)
	if e.isDeprecated = oldState == deprecated; oldState == gone || m.confidence(e) == 0 {
		return nil
	}
	if successor == "" {
		return m.removalLesson(imported, shape, e)
	}
	updated := symbolOfImport(successor)
	oldClass, _ := old.Parts()
	newClass, _ := updated.Parts()
	// Within one class it is a matter of how to import, or of which member suits.
	if oldClass == newClass && !e.isDeprecated || len(m.today.Importers(successor)) == 0 || m.stateOfSymbol(types.For(file), updated) <= deprecated {
		return nil
	}
	isNamesake := importedName(successor) == importedName(imported)
	if e.left == 0 && m.mayBeUpgrade([]string{oldClass}, []string{newClass}) {
		return nil
	}
	// A class of the project that merely stood where a library's did, such as a constant in place of a matcher, is no successor.
	isRelated := sharesWord(importedName(successor), importedName(imported))
	if !isRelated && m.today.Declarer(oldClass) == nil && m.today.Declarer(newClass) != nil {
		return nil
	}
	// A class of the JDK may suit elsewhere, whatever one sweep made of it.
	if jdk.Class(oldClass) != nil && m.countIndependent(commitsOf(edits)) < minCommits {
		return nil
	}
	comment := fmt.Sprintf("Use `%s` instead of `%s`.", updated.Short(), old.Short())
	if updated.Short() == old.Short() {
		comment = fmt.Sprintf("Use `%s` instead of `%s`.", strings.TrimPrefix(successor, "static "), strings.TrimPrefix(imported, "static "))
	}
	request := lesson.Request{Target: lesson.Target{Shape: shape}, Remove: imported, Add: successor}
	l := m.newLesson(request, imported, comment, []lesson.Symbol{old}, []lesson.Symbol{updated})
	if l == nil {
		return nil
	}
	// The import alone is a fix if it seldom took more.
	isDropIn := isNamesake && 5*len(slices.DeleteFunc(slices.Clone(drops), func(d drop) bool { return !d.editsUses })) <= len(drops)
	if _, after := m.parseImport(file.Path, successor); isDropIn && after != nil {
		l.Fixes, l.Caution = []lesson.Fix{{Before: shape, After: after}}, "The two may differ; check each use."
	}
	l.Guards = scopeOf(edits)
	m.conclude(l, e, "replaced", m.importExamples(edits, imported, "import "+successor+";"))
	return l
}

// mayBeUpgrade reports whether a library that is not at hand gave way to itself, as when a new version renames something.
func (m *miner) mayBeUpgrade(old, updated []string) bool {
	return slices.ContainsFunc(old, func(class string) bool {
		return m.today.Class(class) == nil && slices.ContainsFunc(updated, func(other string) bool { return vendorOf(other) == vendorOf(class) })
	})
}

func vendorOf(class string) string {
	parts := strings.Split(class, ".")
	return strings.Join(parts[:min(len(parts), 2)], ".")
}

// removalLesson is for what had no usual successor. It may have gone only because its work did, so more must speak against it.
func (m *miner) removalLesson(imported string, shape pattern.Run, e evidence) *lesson.Lesson {
	commits, old := commitsOf(e.edits), symbolOfImport(imported)
	staysAway := e.left == 0 && countBefore(m.gains[imported], middle(commits)) == 0
	isForGood := staysAway && m.countIndependent(commits) >= minRemovals && m.countAuthors(commits) > 1
	class, _ := old.Parts()
	// Only a library's, or the JDK's, and only if it is known to be there still.
	isAvoided := isForGood && m.today.Declarer(class) == nil && m.today.Class(class) != nil
	if m.countIndependent(commits) < minCommits || !e.isDeprecated && !isAvoided {
		return nil
	}
	request := lesson.Request{Target: lesson.Target{Shape: shape}, Remove: imported}
	l := m.newLesson(request, imported, fmt.Sprintf("Do without `%s`.", strings.TrimPrefix(imported, "static ")), []lesson.Symbol{old}, nil)
	l.Guards = scopeOf(e.edits)
	m.conclude(l, e, "removed", m.importExamples(e.edits, imported, ""))
	return l
}

func (h *history) importExamples(edits []*edit, imported, after string) (examples []lesson.Example) {
	for _, e := range edits {
		examples = append(examples, h.example(e, "import "+imported+";", after))
	}
	return examples
}

// parseImport returns a file that has only an import, and the pattern of that. The pattern is nil if it is no import.
func (m *miner) parseImport(path, imported string) (*syntax.File, pattern.Run) {
	pkg, _ := survey.Split(strings.TrimPrefix(imported, "static "))
	f := m.today.Parse(path, "import "+imported+";")
	if f == nil || pkg == "" || len(f.Problems) > 0 || len(f.Imports()) != 1 {
		return nil, nil
	}
	return f, pattern.Template(f.Imports()[0].Node, nil, f.Source)
}
