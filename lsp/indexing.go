package lsp

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	javaproject "github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// keepIndexing keeps what the engine knows of a project's files up to date, until the project
// is dropped. No review waits for it: one whose answers have changed is made again afterwards.
func (s *server) keepIndexing(p *project) {
	var due time.Time
	for {
		readsDisk := true
		select {
		case <-p.ctx.Done():
			return
		case <-p.textsChanged:
			readsDisk = false
		case <-p.diskChanged:
		case <-p.userActed: // the changes that nothing announces are looked for only while someone is there to see them
			if due.IsZero() || time.Now().Before(due) {
				continue
			}
		}
		start := time.Now()
		if s.indexInBackground(p, readsDisk); readsDisk {
			due = time.Now().Add(s.pace.survey(time.Since(start)))
		}
	}
}

func (s *server) indexInBackground(p *project, readsDisk bool) {
	defer s.survive(nil)
	s.mu.Lock()
	hasDocuments := len(s.documents) > 0
	s.mu.Unlock()
	if readsDisk && hasDocuments && p.openedEngine() != nil {
		s.logError("reading "+p.Root, s.readProject(p.ctx, p, progress.Discard))
	}
	s.shareTexts(p)
	s.reviewOutdated(p)
}

// readProject has the engine look at the files on disk.
func (s *server) readProject(ctx context.Context, p *project, task progress.Reporter) error {
	e, err := p.engine()
	if err != nil {
		return err
	}
	var tree javaproject.Tree
	if p.NeedWorkTree() != nil {
		files, err := p.Files(ctx, s.namedPaths(p))
		if err != nil {
			return err
		}
		tree = workspace.TreeOf(files)
	}
	return e.ReadProject(ctx, tree, task)
}

// namedPaths returns what makes up a project outside git: the editor's folder or, without one, the open files.
func (s *server) namedPaths(p *project) (paths []string) {
	s.mu.Lock()
	folders := slices.Clone(s.folders)
	s.mu.Unlock()
	if slices.ContainsFunc(folders, func(folder string) bool { return realPath(folder) == p.Root }) {
		return []string{p.Root}
	}
	for d := range s.placesIn(p) {
		paths = append(paths, d.realPath)
	}
	return paths
}

// shareTexts lets each file of a project see the others as the editor has them.
func (s *server) shareTexts(p *project) {
	p.sharing.Lock()
	defer p.sharing.Unlock()
	places, texts := s.placesIn(p), map[string]string{}
	s.mu.Lock()
	for d, at := range places {
		texts[at.path] = d.current.lines.Content()
	}
	s.mu.Unlock()
	if e := p.openedEngine(); e != nil {
		e.SetUnsaved(texts)
	}
}

// reviewOutdated has those files reviewed again to which the project would now give other answers.
func (s *server) reviewOutdated(p *project) {
	worlds := map[*document]decl.World{}
	s.mu.Lock()
	for _, d := range s.documents {
		if d.world != nil {
			worlds[d] = d.world
		}
	}
	saved := s.changes[p.Root]
	s.mu.Unlock()

	maps.DeleteFunc(worlds, func(_ *document, world decl.World) bool { return !review.IsOutdated(world) })
	for _, file := range saved {
		if review.IsOutdated(file.world) {
			signal(p.surveyAsked)
			break
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for d, world := range worlds {
		if d.world == world && d.ctx.Err() == nil {
			s.reviewAgainLocked(d)
		}
	}
}

// noteUser tells each project that the user is at work in a document.
func (s *server) noteUser() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.projects {
		signal(p.userActed)
	}
}

// signal asks for a job, unless it is due already.
func signal(job chan<- struct{}) {
	select {
	case job <- struct{}{}:
	default:
	}
}
