package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/stamp"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// A savedChange is what the review command would say of a repository: its changed
// files as they are on disk, by real path. Open files are in it too, so that
// closing one leaves no gap. It is replaced whole, and never changed.
type savedChange map[string]savedFile

// A savedFile is the review of one file on disk.
type savedFile struct {
	stamp  stamp.Stamp
	inputs savedInputs
	// isChanged is false, and report nil, if it has no line to review.
	isChanged bool
	report    *fileReport
	// findings leaves out a model's comments, which the report has too.
	findings int
	// world is what its review saw of the project.
	world decl.World
	// dependsOnOtherFiles has it reviewed at every survey, since no inputs can stand for those.
	dependsOnOtherFiles bool
	// unparsed names the lines that cannot be read as Java, if any.
	unparsed string
	// err says why it was skipped.
	err error
}

// savedInputs is what a review depends on besides the file. While they are equal, it is not made again.
type savedInputs struct {
	past       string
	generation int
	comments   *fileComments
}

// reviewSaved reviews the files that a survey listed, and keeps what still holds of an earlier review.
func (s *server) reviewSaved(ctx context.Context, p *project, seen survey, earlier savedChange, task progress.Reporter) (savedChange, error) {
	e, err := p.engine()
	if err != nil {
		return nil, err
	}
	generated, err := p.Generated(ctx, seen.changed)
	if err != nil {
		return nil, err
	}
	watched := stamps{}
	for _, file := range seen.changed {
		watched.add(p.Abs(file.Path))
	}
	s.watcher.watch(p.ctx, topicChange, watched, p.askForSurvey)

	if err := s.readProject(ctx, p, task); err != nil {
		return nil, err
	}
	s.shareTexts(p)

	change := savedChange{}
	step := task.Start("Files", int64(len(seen.changed)), progress.Items)
	for _, file := range seen.changed {
		step.Add(1)
		if generated[file.Path] {
			continue
		}
		path := p.Abs(file.Path)
		inputs := savedInputs{file.Past, seen.generation, seen.comments[path]}
		saved := earlier[path]
		if !saved.stamp.Holds(watched[path]) || saved.dependsOnOtherFiles || saved.inputs != inputs || review.IsOutdated(saved.world) {
			saved, err = s.reviewSavedFile(ctx, e, file, s.editorsURI(path), seen.settings, inputs.comments)
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // else it has gone since git listed it
				saved.err = fmt.Errorf("%s was skipped: %w", file.Path, err)
			}
		}
		saved.stamp, saved.inputs = watched[path], inputs
		if ctx.Err() != nil || p.ctx.Err() != nil {
			return nil, context.Canceled
		}
		change[path] = saved
	}
	return change, nil
}

// openChanged parses a file of a change. The document is nil if there is nothing in it to review.
func openChanged(ctx context.Context, e engine, file workspace.File) (doc *review.Document, change workspace.Change, err error) {
	if e.LeavesOut(file.Path, "") { // it need not even be text
		return nil, change, nil
	}
	content, _, err := file.Decode()
	if err != nil || e.LeavesOut(file.Path, content) {
		return nil, change, err
	}
	if change, err = file.Change(text.NewLines(content)); err != nil || change.IsEmpty() {
		return nil, change, err
	}
	if doc, err = review.NewDocument(file.Path, content); err == nil {
		doc.World, doc.Old = e.World(ctx, file.Path), cmp.Or(change.Old, new(""))
	}
	return doc, change, err
}

func (s *server) reviewSavedFile(ctx context.Context, e engine, file workspace.File, u uri.URI, c settings, comments *fileComments) (savedFile, error) {
	doc, change, err := openChanged(ctx, e, file)
	if doc == nil {
		return savedFile{}, err
	}
	findings, err := e.Check(ctx, doc, review.Scope{Spans: change.Spans, Dropped: change.Dropped, MinConfidence: c.threshold(), SkipFixes: true})
	if err != nil {
		return savedFile{}, err
	}
	unversioned := s.newReport(u, protocol.Optional[int32]{}, doc.Lines, marksOf(slices.Concat(findings, comments.askedFor(e, doc, findings))))
	return savedFile{
		isChanged: true, report: unversioned, findings: len(findings), unparsed: unparsedIn(doc, change.Spans),
		world: doc.World, dependsOnOtherFiles: doc.DependsOnOtherFiles(),
	}, nil
}

// unparsedIn returns a warning of lines that could not be reviewed, or "". It is
// for a review that was asked for: while the user types, such lines come and go.
func unparsedIn(doc *review.Document, spans []text.Span) string {
	first, last, found := doc.Unparsed(spans)
	if !found {
		return ""
	}
	return fmt.Sprintf("Lines %d to %d of %s cannot be read as Java, and were not reviewed.", first+1, last+1, doc.Path)
}

// editorsURI names a file by the way that the editor reached its folder, which may be through a link.
func (s *server) editorsURI(path string) uri.URI {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, folder := range s.folders {
		if rel, err := filepath.Rel(realPath(folder), path); err == nil && filepath.IsLocal(rel) {
			return uri.File(filepath.Join(folder, rel))
		}
	}
	return uri.File(path)
}
