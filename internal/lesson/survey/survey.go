// Package survey answers questions about a repository's code as it is today: which files import
// a name, which source roots are compiled against a class, and where a lesson matches. It judges nothing.
package survey

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// MaxFiles is how many files are surveyed, those that changed last.
const MaxFiles = 20_000

// A File is one with what its head says.
type File struct {
	repo.File
	Head
	Root   string
	IsTest bool
}

// Class returns the full name of the class that the file is named for.
func (f *File) Class() string {
	return decl.Qualify(f.Package, strings.TrimSuffix(path.Base(f.Path), ".java"))
}

// A Survey is of one repository.
type Survey struct {
	// Files are in order of their last change, the latest first.
	Files []*File
	// World is that of no file in particular.
	World decl.World

	repo      *repo.Repository
	byPath    map[string]*File
	byClass   map[string]*File
	importers map[string][]*File
	// users has the roots that import from each package.
	users     map[home]map[string]bool
	testRoots map[string][]string // by the main root of their module
}

// A home is a package in one source root or, with none, in a library.
type home struct{ pkg, root string }

// Of returns the survey of a repository. The first call makes it, by reading the head of each file.
func Of(ctx context.Context, r *repo.Repository) (*Survey, error) {
	return repo.Derived(r, func() (*Survey, error) { return read(ctx, r) })
}

func read(ctx context.Context, r *repo.Repository) (*Survey, error) {
	s := &Survey{
		World: r.World(""), repo: r, byPath: map[string]*File{}, byClass: map[string]*File{},
		importers: map[string][]*File{}, users: map[home]map[string]bool{}, testRoots: map[string][]string{},
	}
	files := slices.SortedStableFunc(slices.Values(r.Files), func(a, b repo.File) int { return b.Changed.Compare(a.Changed) })
	for _, file := range files[:min(len(files), MaxFiles)] {
		source, err := Text(ctx, r, file.Blob)
		if err != nil {
			return nil, err
		}
		f := &File{File: file, Head: HeadOf(source)}
		f.Root, f.IsTest = lesson.SourceRoot(f.Path, f.Package), facts.IsTestCode(f.Path, source)
		s.Files, s.byPath[f.Path], s.byClass[f.Class()] = append(s.Files, f), f, f
		if main := strings.Replace(f.Root, "src/test/", "src/main/", 1); main != f.Root && !slices.Contains(s.testRoots[main], f.Root) {
			s.testRoots[main] = append(s.testRoots[main], f.Root)
		}
	}
	for _, f := range s.Files {
		for _, imported := range f.Imports {
			s.importers[imported] = append(s.importers[imported], f)
			from := s.homeOf(strings.TrimPrefix(imported, "static "))
			if s.users[from] == nil {
				s.users[from] = map[string]bool{}
			}
			s.users[from][f.Root] = true
		}
	}
	return s, nil
}

// Text returns a blob's content. One that cannot be read is empty, and the repository notes it.
func Text(ctx context.Context, r *repo.Repository, blob string) (string, error) {
	source, err := r.Text(blob)
	if err == nil || errors.Is(err, repo.ErrUnreadable) {
		err = ctx.Err()
	}
	return source, err
}

// Split cuts a dotted name after its package and after its outermost class, going by their case.
func Split(name string) (pkg, class string) {
	parts := strings.Split(name, ".")
	i := slices.IndexFunc(parts, syntax.Capitalised)
	if i < 0 {
		return strings.Join(parts[:len(parts)-1], "."), name
	}
	return strings.Join(parts[:i], "."), strings.Join(parts[:i+1], ".")
}

func (s *Survey) homeOf(name string) home {
	pkg, class := Split(name)
	if f := s.byClass[class]; f != nil {
		return home{pkg, f.Root}
	}
	return home{pkg, ""}
}

// Declarer returns the file of a class of the project, or of a member of one, or nil.
func (s *Survey) Declarer(name string) *File {
	_, class := Split(name)
	return s.byClass[class]
}

// Class returns a class of the project, of a library that is at hand or of the JDK, or nil.
func (s *Survey) Class(name string) *decl.Class {
	if c := s.World.Class(name); c != nil {
		return c
	}
	return jdk.Class(name)
}

// Importers returns the files that have an import, as Head spells it.
func (s *Survey) Importers(imported string) []*File { return s.importers[imported] }

// UsesLibraryOf reports whether any file imports from the package of a class that is not the project's.
func (s *Survey) UsesLibraryOf(class string) bool {
	pkg, _ := Split(class)
	return len(s.users[home{pkg, ""}]) > 0
}

// Roots returns the source roots that are shown to be compiled against each of some classes: a class's own root, any that
// imports from its package, and the tests of these. That holds for any build tool. It is nil if all are, and empty if none is.
func (s *Survey) Roots(classes ...string) (roots []string) {
	for _, class := range classes {
		if jdk.Class(class) != nil {
			continue
		}
		from := s.homeOf(class)
		own := slices.AppendSeq([]string{}, maps.Keys(s.users[from]))
		if from.root != "" {
			own = append(own, from.root)
		}
		for _, root := range own {
			own = append(own, s.testRoots[root]...)
		}
		if slices.Sort(own); roots != nil {
			own = slices.DeleteFunc(own, func(root string) bool { return !slices.Contains(roots, root) })
		}
		roots = slices.Compact(own)
	}
	return roots
}
