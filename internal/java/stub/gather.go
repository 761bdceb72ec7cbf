package stub

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// fewMembers is the most members of a file that are all followed. A lambda uses its interface's method without naming it.
const fewMembers = 3

// bytesPerWord is about how much source a file has for each distinct word.
const bytesPerWord = 100

// A Linked is a stub with the names by which it leads to other files.
type Linked struct {
	*File
	// folders are the last names of the packages that it can name a class of.
	folders []string
	// always are the types in the heads of its classes, and those whose members it imports.
	always  []string
	members []member
	// hasFewMembers also counts those that name no type, which members lacks.
	hasFewMembers bool
}

// A member is a method, or a declaration of fields.
type member struct {
	// names are hashed, since Gather looks up every one for every file that sees it.
	names []uint64
	types []string
}

var seed = maphash.MakeSeed()

func hashOf(name string) uint64 { return maphash.String(seed, name) }

// Link makes the stub of a file, or returns nil if that is past MaxText.
func Link(file, source string) *Linked {
	l := &Linked{File: NewFile(file, Of(source))}
	if len(l.Text) > MaxText {
		return nil
	}
	tokens := lex.Code(l.Text)
	var finder folderFinder
	for _, t := range tokens {
		finder.read(t)
	}
	l.folders = finder.folders
	owners := map[string][]string{} // the classes that each imported name is a member of
	for len(tokens) > 0 {
		end := endOfDeclaration(tokens)
		m, isType := readDeclaration(tokens[:end])
		for _, name := range m.types {
			m.types = append(m.types, owners[name]...)
		}
		switch {
		case tokens[0].Text == "import" && end > 2 && tokens[end-2].Text != "*":
			owners[tokens[end-2].Text] = m.types
		case tokens[0].Text == "import" || isType:
			l.always = append(l.always, m.types...)
		case len(m.names) > 0 && tokens[0].Text != "package":
			l.members = append(l.members, m)
		}
		tokens = tokens[end:]
	}
	l.hasFewMembers = len(l.members) <= fewMembers
	l.members = slices.DeleteFunc(l.members, func(m member) bool { return len(m.types) == 0 })
	return l
}

func endOfDeclaration(tokens []lex.Token) int {
	parentheses := 0
	for i, t := range tokens {
		switch t.Text {
		case "(":
			parentheses++
		case ")":
			parentheses--
		case ";", "{", "}":
			if parentheses <= 0 {
				return i + 1
			}
		}
	}
	return len(tokens)
}

// readDeclaration errs towards more names and more types.
func readDeclaration(tokens []lex.Token) (m member, isType bool) {
	depth := 0
	for i, t := range tokens {
		switch {
		case t.Text == "(" || t.Text == "<":
			depth++
		case t.Text == ")" || t.Text == ">":
			depth = max(depth-1, 0)
		case t.Kind != lex.Word || i > 0 && tokens[i-1].Text == "@":
		case lex.StartsType(tokens, i):
			isType = true
		default:
			if mayBeType(t.Text) && !slices.Contains(m.types, t.Text) {
				m.types = append(m.types, t.Text)
			}
			if depth > 0 || i+1 == len(tokens) {
				continue
			}
			switch tokens[i+1].Text {
			case "=", ";", ",":
				m.names = append(m.names, hashOf(t.Text), hashOf("get"+text.Capitalise(t.Text))) // as Lombok may
			case "(":
				m.names = append(m.names, hashOf(t.Text))
			}
		}
	}
	return m, isType
}

func mayBeType(word string) bool { return word[0] < 'a' || word[0] > 'z' }

// A folderFinder finds the words that end a package's name: in its declaration, in an import or before a class.
type folderFinder struct {
	folders []string
	// word and next are the last two tokens that it read.
	word, next lex.Token
	inPackage  bool
}

func (f *folderFinder) read(after lex.Token) {
	word, next := f.word, f.next.Text
	f.word, f.next = f.next, after
	f.inPackage = word.Text == "package" || f.inPackage && word.Text != ";"
	isBeforeClass := next == "." && (after.Text == "*" || after.Kind == lex.Word && mayBeType(after.Text))
	isLast := f.inPackage && next == ";" || isBeforeClass
	if isLast && word.Kind == lex.Word && word.Text != "" && !slices.Contains(f.folders, word.Text) {
		f.folders = append(f.folders, word.Text)
	}
}

// A Project has the Java files of one commit.
type Project interface {
	// Named returns, in order, the paths of the files that are named after a class.
	Named(class string) []string
	// Stub returns one of those files, or nil if it cannot be read.
	Stub(path string) *Linked
}

// Gather returns the stubs that types in a file may come from: of the classes that it names,
// of their supertypes, and of the types of those members that it names, and so on.
// It goes by words alone, so it takes more than is needed.
func Gather(project Project, file, source string) []*File {
	own, finder := &Linked{File: &File{Path: file}}, folderFinder{}
	words := make(map[uint64]bool, len(source)/bytesPerWord)
	words[hashOf("close")], words[hashOf("iterator")] = true, true // which try and for call without naming them
	for t := range lex.Each(source) {
		if finder.read(t); t.Kind != lex.Word {
			continue
		}
		if hash := hashOf(t.Text); !words[hash] {
			if words[hash] = true; mayBeType(t.Text) {
				own.always = append(own.always, t.Text)
			}
		}
	}
	own.folders = finder.folders
	queue, isTaken := []*Linked{own}, map[string]bool{file: true}
	follow := func(from *Linked, classes []string) {
		for _, class := range classes {
			for _, other := range project.Named(class) {
				if len(queue) > MaxFiles || isTaken[other] || !from.canName(other) {
					continue
				}
				isTaken[other] = true
				if l := project.Stub(other); l != nil {
					queue = append(queue, l)
				}
			}
		}
	}
	for i := 0; i < len(queue) && len(queue) <= MaxFiles; i++ {
		l := queue[i]
		follow(l, l.always)
		for _, m := range l.members {
			if l.hasFewMembers || slices.ContainsFunc(m.names, func(name uint64) bool { return words[name] }) {
				follow(l, m.types)
			}
		}
	}
	var files []*File
	for _, l := range queue[1:] {
		files = append(files, l.File)
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func (l *Linked) canName(other string) bool {
	dir := folderOf(other)
	return dir == folderOf(l.Path) || slices.Contains(l.folders, dir[strings.LastIndexByte(dir, '/')+1:])
}

// folderOf takes a path of git's, which needs no cleaning.
func folderOf(file string) string { return file[:max(strings.LastIndexByte(file, '/'), 0)] }
