package stub

import (
	"path"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// classes are parsed once, and kept for as long as the file is.
func (f *File) classes() []*decl.Class {
	f.parse.Do(func() {
		if tree, err := syntax.Parse(f.Path, f.Text); err == nil { // past a limit, it declares nothing
			f.parsed = decl.FromSource(tree)
		}
		for _, c := range f.parsed {
			c.Path = f.Path
		}
	})
	return f.parsed
}

// A world knows neither libraries, nor uses, nor sources.
type world struct {
	release int
	path    string
	byName  map[string][]*File
}

// World returns the world of the file that a set was gathered for. For a nil set it is nil.
func (s *Set) World(file string) decl.World {
	if s == nil {
		return nil
	}
	w := &world{s.Release, file, make(map[string][]*File, len(s.Files))}
	for _, f := range s.Files {
		name := strings.TrimSuffix(path.Base(f.Path), ".java")
		w.byName[name] = append(w.byName[name], f)
	}
	return w
}

func (w *world) Class(name string) *decl.Class {
	type declared struct {
		*decl.Class
		text string
	}
	var found []declared
	for part := range strings.SplitSeq(name, ".") {
		for _, f := range w.byName[part] {
			for _, c := range f.classes() {
				if c.Name == name {
					found = append(found, declared{c, f.Text})
				}
			}
		}
	}
	nearest, _ := decl.Nearest(w.path, found, func(d declared) (string, string) { return d.Path, d.text })
	return nearest.Class
}

func (w *world) Release() int { return w.release }

func (*world) Users(string) ([]string, bool) { return nil, false }

func (*world) Source(string) (string, bool) { return "", false }
