package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/stamp"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	javaproject "github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/wiring"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// engine is what the server needs of review.Engine.
type engine interface {
	Check(context.Context, *review.Document, review.Scope) ([]review.Finding, error)
	Precedents(context.Context, *review.Document, *javaparse.Member) ([]review.Finding, error)
	SearchThreads(context.Context, review.Question) (*review.Answer, error)
	Generator() (review.Generator, error)
	NewDrafter(review.Generator) *review.Drafter
	Replacement(context.Context, *review.Document, *review.Finding) []text.Edit
	IsSilenced(*review.Document, *review.Finding) bool
	SuggestsMuting(lessonID string) string
	Dismiss(context.Context, *review.Finding, review.Reach, review.Owner) ([]suppress.Dismissal, error)
	Dismissals(review.Owner) ([]suppress.Dismissal, error)
	Undo(context.Context, func(suppress.Dismissal) bool) ([]suppress.Dismissal, error)
	Lessons(context.Context, ...review.Status) ([]review.LessonInfo, error)
	Threads(context.Context) int
	LeavesOut(path, content string) bool
	ReadProject(context.Context, javaproject.Tree, progress.Reporter) error
	SetUnsaved(texts map[string]string)
	World(ctx context.Context, path string) decl.World
	Close() error
}

// A project is one repository, or one folder outside git, with its memory.
type project struct {
	*workspace.Workspace
	open func() (engine, error)
	// ctx ends when the project is dropped.
	ctx  context.Context
	drop context.CancelFunc
	// surveyAsked holds a request for a survey, and surveying the turn of the one that is running.
	surveyAsked, surveying chan struct{}
	// drafting holds the turn of the review by the generator that is running.
	drafting chan struct{}
	// diskChanged, textsChanged and userActed each hold a request for keepIndexing.
	diskChanged, textsChanged, userActed chan struct{}
	// sharing is held while the engine is given the editor's texts.
	sharing sync.Mutex

	mu     sync.Mutex
	opened engine
}

// engine opens the memory on first use, and tries again after a failure.
func (p *project) engine() (engine, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, p.ctx.Err()
	}
	if p.opened == nil {
		opened, err := p.open()
		if err != nil {
			return nil, err
		}
		p.opened = opened
	}
	return p.opened, nil
}

// openedEngine returns nil if nothing has needed the engine yet.
func (p *project) openedEngine() engine {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.opened
}

func (p *project) close() error {
	if e := p.openedEngine(); e != nil {
		return e.Close()
	}
	return nil
}

// projectOf returns the project that holds a file or folder. With no path it is
// that of the editor's first folder.
func (s *server) projectOf(ctx context.Context, path string) (*project, error) {
	s.mu.Lock()
	folders := slices.Clone(s.folders)
	s.mu.Unlock()
	if path == "" {
		path = append(folders, ".")[0]
	}
	dir := existingFolder(path)
	gitDirs := gitDirStamps(realPath(dir))
	w, err := workspace.Find(ctx, dir, s.opts.Store)
	if i := slices.IndexFunc(folders, func(folder string) bool { return within(folder, path) }); err == nil && w.Repo == nil && i >= 0 {
		w, err = workspace.Find(ctx, folders[i], s.opts.Store)
	}
	if err != nil {
		return nil, err
	}
	if w.Repo != nil {
		maps.DeleteFunc(gitDirs, func(gitDir string, _ stamp.Stamp) bool { return within(filepath.Dir(gitDir), w.Root) })
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.projects[w.Root]
	if p != nil && p.Repo == nil && w.Repo != nil { // `git init` has run since the watcher last looked
		s.replaceProjectLocked(p)
		p = nil
	}
	if p == nil {
		p = s.addProjectLocked(w)
	}
	s.watcher.watchMore(p.ctx, topicNewRepository, gitDirs, func() { s.replaceProject(p) })
	return p, nil
}

func (s *server) addProjectLocked(w *workspace.Workspace) *project {
	opts := wiring.EngineOptions(w, s.models, func(message string) { s.client.showOnce(protocol.MessageTypeWarning, message) })
	opts.NoStarter, opts.NeverWait = !s.settings.starter, true
	p := &project{Workspace: w, surveyAsked: make(chan struct{}, 1), surveying: make(chan struct{}, 1), drafting: make(chan struct{}, 1)}
	p.diskChanged, p.textsChanged, p.userActed = make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)
	p.ctx, p.drop = context.WithCancel(s.ctx)
	p.open = func() (engine, error) {
		opened, err := s.openEngine(s.ctx, opts)
		if err != nil {
			return nil, fmt.Errorf("opening the memory in %s: %w", w.Store, err)
		}
		return opened, nil
	}
	s.projects[w.Root] = p

	s.watchMemory(p)
	s.spawn(func() { s.keepIndexing(p) })
	if p.NeedWorkTree() == nil {
		s.watcher.watch(p.ctx, topicRefs, refStamps(w), p.askForSurvey)
		s.spawn(func() { s.keepSurveying(p) })
	}
	return p
}

// watchMemory follows what was learned or written, and what the team and the user have silenced.
func (s *server) watchMemory(p *project) {
	_, personal := suppress.DismissalFiles(p.Checkout(), p.Store)
	s.watcher.watchListed(p.ctx, topicMemory, func() []string {
		team := p.Checkout().Sources(config.TeamFile, suppress.BaselineFile, suppress.DismissedFile)
		return slices.Concat([]string{index.PointerPath(p.Store), personal.Path}, team, rules.Sources(p.Checkout()))
	}, s.refresh)
}

func (s *server) engineOf(ctx context.Context, path string) (*project, engine, error) {
	p, err := s.projectOf(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	e, err := p.engine()
	return p, e, err
}

// replaceProject has a project's files found anew, after a repository was made or removed around them.
func (s *server) replaceProject(p *project) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replaceProjectLocked(p)
}

func (s *server) replaceProjectLocked(p *project) {
	s.dropProjectsLocked(func(other *project) bool { return other == p })
	s.refreshLocked()
}

// dropProjectsLocked closes projects. A refresh opens again those still in use.
func (s *server) dropProjectsLocked(unwanted func(*project) bool) {
	for root, p := range s.projects {
		if unwanted(p) {
			delete(s.projects, root)
			p.drop()
			s.spawn(func() { s.logError("closing "+p.Store, p.close()) })
		}
	}
}

func (s *server) didChangeFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, removed := range params.Event.Removed {
		path := localPath(removed.URI)
		s.folders = slices.DeleteFunc(s.folders, func(folder string) bool { return folder == path })
		if path != "" {
			s.dropProjectsLocked(func(p *project) bool { return overlap(p.Root, realPath(path)) })
			maps.DeleteFunc(s.changes, func(root string, _ savedChange) bool { return overlap(root, realPath(path)) })
		}
	}
	for _, added := range params.Event.Added {
		if path := localPath(added.URI); path != "" && !slices.Contains(s.folders, path) {
			s.folders = append(s.folders, path)
		}
	}
	for _, d := range s.documents {
		s.locateLocked(d) // outside git, a file's project is its folder
	}
	s.showLocked()
	s.refreshLocked()
}

// overlap reports whether one of two paths holds the other.
func overlap(a, b string) bool { return within(a, b) || within(b, a) }

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// existingFolder returns path if it is a folder, or else the nearest one above it.
func existingFolder(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
	}
	return path
}

// realPath follows the symbolic links of a path, which need not exist.
func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	switch {
	case err == nil:
		return resolved
	case errors.Is(err, os.ErrNotExist) && path != filepath.Dir(path):
		return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	}
	return path
}
