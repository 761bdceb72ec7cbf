package review

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
)

// ReadProject brings what the engine knows of the files around a document up to date with a
// tree. If that fails it warns, and reviews go on without them. Its only error is that of ctx.
func (e *Engine) ReadProject(ctx context.Context, tree project.Tree, reporter progress.Reporter) error {
	if e.project == nil {
		return nil
	}
	tree.Confined = e.opts.Confined
	if err := e.project.Read(ctx, tree, reporter); err != nil && ctx.Err() == nil {
		e.warn("reviewing without the project's other files: %v", err)
	}
	return ctx.Err()
}

// SetUnsaved has some texts, by path, stand in place of the project's files, until the next call.
func (e *Engine) SetUnsaved(texts map[string]string) {
	if e.project != nil {
		e.project.SetUnsaved(texts)
	}
}

// AddUnsaved adds one to those texts.
func (e *Engine) AddUnsaved(path, text string) {
	if e.project != nil {
		e.project.AddUnsaved(path, text)
	}
}

// World returns what a file can see of the project now, for Document.World. It is nil without Options.Root.
// If ReadProject has not been called, the work tree is read first, unless Options.NeverWait is set.
func (e *Engine) World(ctx context.Context, path string) decl.World {
	if e.project == nil {
		return nil
	}
	if !e.opts.NeverWait && !e.project.IsRead() {
		_ = e.ReadProject(ctx, project.Tree{}, progress.Discard) // the caller sees that ctx has ended
	}
	return e.project.World(path)
}

func (e *Engine) worldOf(ctx context.Context, doc *Document) decl.World {
	if doc.World != nil {
		return doc.World
	}
	return e.World(ctx, doc.Path)
}

// IsOutdated reports whether the project has changed in anything that was asked of a world that World returned.
func IsOutdated(world decl.World) bool {
	live, ok := world.(*project.World)
	return ok && !live.IsCurrent()
}

// isTooNew reports whether a file is compiled for a release before the one that is needed.
func isTooNew(needed int, world decl.World) bool {
	return needed > 0 && world != nil && world.Release() > 0 && world.Release() < needed
}

// withoutUsedElsewhere drops the hits that would narrow the access to a member
// which another file seems to need: one that names both it and its file's class.
// If the project has files that cannot be read, they are all dropped. A world of the past keeps no uses, and drops none.
func withoutUsedElsewhere(world decl.World, doc *Document, hits []hit) []hit {
	if world == nil {
		return hits
	}
	_, isLive := world.(*project.World)
	class := strings.TrimSuffix(path.Base(doc.Path), path.Ext(doc.Path))
	return slices.DeleteFunc(hits, func(h hit) bool {
		if !h.NarrowsAccess() || h.isSilenced {
			return false
		}
		classUsers, _ := world.Users(class)
		users, isKnown := world.Users(h.Site.Node.Name())
		return !isKnown && isLive || slices.ContainsFunc(users, func(other string) bool {
			stillSees := h.Add != "private" && packageOf(other) == packageOf(doc.Path)
			return !stillSees && slices.Contains(classUsers, other)
		})
	})
}

// packageOf returns a file's folder below its source root, so that a test is in the package of what it tests.
func packageOf(file string) string {
	dir := "/" + path.Dir(file) + "/"
	if _, below, ok := strings.Cut(dir, "/java/"); ok {
		return below
	}
	return dir
}
