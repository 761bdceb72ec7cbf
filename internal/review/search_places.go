package review

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/memory/search"
)

// placePattern also takes a column or a last line, a forge's "#L12", and a frame of a stack trace.
var placePattern = lazy.Regexp(`^(?:[\w.$<>]+\()?(.+\.java)(?::|#L)(\d+)(?:[:-]L?\d+)?$`)

// fields cuts the question at its spaces, unless all of it is the name of a file or a place in one.
func (s *threadSearch) fields() []string {
	whole := strings.TrimSpace(s.question.Words)
	name := whole
	if place := placePattern().FindStringSubmatch(whole); place != nil {
		name = place[1]
	}
	if strings.Contains(name, " ") && (s.exists(s.fromRoot(name)) || len(s.words.Paths(s.fromRoot(name))) > 0) {
		return []string{whole}
	}
	return strings.Fields(whole)
}

// threadsAt returns the threads at a path or a place, or nil if the field is neither.
func (s *threadSearch) threadsAt(ctx context.Context, field string) (search.Set, error) {
	name := strings.TrimRight(strings.TrimLeft(field, "`\"'(["), "`\"')],;:?!")
	if strings.HasSuffix(name, ".") && strings.Trim(path.Base(name), ".") != "" {
		name = strings.TrimRight(name, ".`\"')]")
	}
	if place := placePattern().FindStringSubmatch(name); place != nil {
		doc, err := s.document(place[1])
		if err != nil {
			return nil, err
		}
		line, _ := strconv.Atoi(place[2]) // too large a number is past the file's end
		return s.threadsOnLine(ctx, doc, line)
	}
	// A slash alone makes no path: it is also in "and/or".
	hasSlash := strings.ContainsAny(name, `/\`) && strings.Trim(name, `/\`) != ""
	if strings.HasSuffix(name, ".java") || hasSlash && (s.exists(s.fromRoot(name)) || len(s.words.Paths(s.fromRoot(name))) > 0) {
		return s.threadsOnPath(name), nil
	}
	return nil, nil
}

// fromRoot returns a path as threads have it.
func (s *threadSearch) fromRoot(name string) string {
	if filepath.IsAbs(name) {
		resolved, _ := filepath.EvalSymlinks(name) // it may be gone, and its threads not
		for _, spelling := range []string{name, resolved} {
			if inside, err := filepath.Rel(s.engine.opts.Root, spelling); err == nil && filepath.IsLocal(inside) {
				return filepath.ToSlash(inside)
			}
		}
		return name
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if here := path.Join(s.question.Folder, name); s.exists(here) {
		return here
	}
	return path.Clean(name)
}

// exists follows no link out of the checkout.
func (s *threadSearch) exists(name string) bool {
	root, err := os.OpenRoot(s.engine.opts.Root)
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Stat(name)
	return err == nil
}

// threadsOnPath returns the threads on a file or in a folder. A file that has none may have been moved, so its base name is tried next.
func (s *threadSearch) threadsOnPath(written string) search.Set {
	name := s.fromRoot(written)
	if name == "." {
		return s.words.All()
	}
	paths := s.words.Paths(name)
	if len(paths) == 0 && strings.HasSuffix(name, ".java") {
		if paths = s.words.Paths(path.Base(name)); len(paths) > 0 {
			s.note("No thread is on %s; these are on files of that name in other folders.", name)
		}
	}
	if len(paths) == 0 {
		s.note("No thread is on %s.", name)
	}
	return s.words.On(paths)
}

// document reads a file of the checkout. One that has threads may be named without its leading folders.
func (s *threadSearch) document(written string) (*Document, error) {
	name, open := s.fromRoot(written), s.question.Doc
	if open != nil && strings.HasSuffix("/"+open.Path, "/"+name) {
		return open, nil
	} else if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%s is outside the workspace", written)
	}
	if !s.exists(name) {
		found := slices.DeleteFunc(s.words.Paths(name), func(p string) bool { return !s.exists(p) })
		if len(found) == 0 {
			return nil, fmt.Errorf("the workspace has no file %s; give its path from the top", written)
		} else if len(found) > 1 {
			return nil, fmt.Errorf("%s may be %s or %s; give more of its path", written, found[0], found[1])
		}
		name = found[0]
	}
	content, err := s.engine.checkout().ReadFile(name)
	if err != nil {
		return nil, err
	}
	doc, err := NewDocument(name, content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return doc, nil
}

// minSameLine is the similarity from which a thread is taken to be about the very line.
const minSameLine = 0.5

// threadsOnLine returns the threads on the member at a line, from 1, even if it has been moved or renamed. Outside any member, it returns the file's.
func (s *threadSearch) threadsOnLine(ctx context.Context, doc *Document, line int) (search.Set, error) {
	if last := doc.Lines.Line(max(len(doc.File.Source)-1, 0)) + 1; line < 1 || line > last {
		return nil, fmt.Errorf("%s has no line %d, only 1 to %d", doc.Path, line, last)
	}
	m := doc.MemberOn(line - 1)
	if m == nil || m.Name == "" {
		s.note("Line %d is in no method or field, so all of %s is searched.", line, path.Base(doc.Path))
		return s.threadsOnPath(doc.Path), nil
	}
	team := s.engine.team
	lexical, err := team.Lexical()
	if err != nil {
		return nil, err
	}
	var neighbours []neighbour
	if m.End-m.Doc.Start <= maxSearched {
		if neighbours, err = s.engine.neighboursIn(ctx, team, doc, m, false); err != nil {
			return nil, err
		}
	}
	if s.nearness == nil {
		s.nearness = map[int64]float64{}
	}
	found, here := search.Set{}, lexical.Profile(doc.Lines.Text(line-1))
	for _, n := range neighbours {
		// A member that was rewritten since is no precedent, but its threads may be why it was.
		if !n.sameMethod && (n.Member != m.QualifiedName() || n.Path != doc.Path) {
			continue
		}
		lines, nearness := n.Commented(), 0.0
		if n.Revision != nil {
			lines += "\n" + n.Revision.Lines
		}
		for commented := range strings.Lines(lines) {
			if similarity := here.Similarity(lexical.Profile(commented)); similarity >= minSameLine && n.Line > 0 {
				nearness = max(nearness, similarity)
			}
		}
		found[n.ID], s.nearness[n.ID] = true, nearness
	}
	if len(found) == 0 {
		s.note("No thread is on %s; search for %s to see those on its file.", m.QualifiedName(), path.Base(doc.Path))
	}
	return found, nil
}
