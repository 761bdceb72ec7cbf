package review

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

const (
	// draftsVersion is that of the files in the folder of drafts. One of another version is taken to be absent.
	draftsVersion = 1
	// keepDrafts is how long such a file outlasts its last use.
	keepDrafts = 90 * 24 * time.Hour
)

// An answer is what a model said of a subject, before any check.
type answer struct {
	// FirstLine is where the subject then began, from 0.
	FirstLine int             `json:"first_line"`
	Comments  []brief.Comment `json:"comments"`
	Sources   []source        `json:"sources"`
}

// A source is something that the model was shown.
type source struct {
	brief.Source
	Evidence *Evidence `json:"evidence,omitempty"`
}

func (a *answer) add(sources ...brief.Source) {
	for _, s := range sources {
		kept := source{Source: s}
		if s.Thread != nil {
			kept.Evidence, kept.Thread = new(NewEvidence(s.Thread)), nil
		}
		a.Sources = append(a.Sources, kept)
	}
}

// isCurrent reports whether the declarations that the model was shown are still as they were.
func (e *Engine) isCurrent(ctx context.Context, a *answer, doc *Document) bool {
	texts, world := map[string]string{doc.Path: text.UnixLines(doc.File.Source)}, e.worldOf(ctx, doc)
	return !slices.ContainsFunc(a.Sources, func(s source) bool {
		if _, isRead := texts[s.Path]; !isRead && s.Path != "" && world != nil {
			content, _ := world.Source(s.Path)
			texts[s.Path] = text.UnixLines(content)
		}
		return !strings.Contains(texts[s.Path], s.Code)
	})
}

// A shownDraft is what it takes to dismiss a draft by its ID alone.
type shownDraft struct {
	Finding  Finding           `json:"finding"`
	Request  suppress.Request  `json:"request"`
	Location suppress.Location `json:"location"`
}

var findingIDForm = lazy.Regexp(`^[0-9a-f]{10}$`)

// ShownDraft returns the draft that was last shown under an ID, and the path of its file. It can be dismissed, but has no span.
func (e *Engine) ShownDraft(id string) (f *Finding, path string) {
	var shown shownDraft
	if !findingIDForm().MatchString(id) || !e.drafts.read(id, &shown) {
		return nil, ""
	}
	shown.Finding.request, shown.Finding.location = shown.Request, shown.Location
	return &shown.Finding, shown.Location.Path
}

func (e *Engine) noteShown(f *Finding) {
	var noted shownDraft
	if !e.drafts.read(f.ID, &noted) || noted.Location != f.location {
		placeless := *f
		placeless.Span, placeless.Fix, placeless.Caution = text.Span{}, nil, ""
		e.drafts.write(e, f.ID, shownDraft{placeless, f.request, f.location})
	}
}

// A draftFolder keeps JSON values by name in the store's folder or, where that cannot be written, in memory.
type draftFolder struct {
	dir       string
	unwritten sync.Map
	pruning   sync.Once
}

type draftFile[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

func newDraftFolder(storeDir string) *draftFolder {
	if storeDir == "" {
		return &draftFolder{}
	}
	return &draftFolder{dir: filepath.Join(storeDir, store.DraftsFolder)}
}

func (d *draftFolder) read(name string, value any) bool {
	var data []byte
	if kept, isKept := d.unwritten.Load(name); isKept {
		data, _ = kept.([]byte)
	} else if d.dir != "" {
		path := filepath.Join(d.dir, name+".json")
		data, _ = os.ReadFile(path)                  // what cannot be read is asked for again
		_ = os.Chtimes(path, time.Now(), time.Now()) // at worst it is pruned early
	}
	var file draftFile[json.RawMessage]
	return json.Unmarshal(data, &file) == nil && file.Version == draftsVersion && json.Unmarshal(file.Value, value) == nil
}

func (d *draftFolder) write(e *Engine, name string, value any) {
	data, err := json.Marshal(draftFile[any]{draftsVersion, value})
	if err == nil && d.dir != "" {
		d.pruning.Do(func() { safefile.RemoveOlder(d.dir, keepDrafts) })
		if err = os.MkdirAll(d.dir, 0o755); err == nil {
			err = safefile.Write(filepath.Join(d.dir, name+".json"), data, 0o644)
		}
		if err == nil {
			d.unwritten.Delete(name)
			return
		}
	}
	if d.unwritten.Store(name, data); err != nil {
		e.warn("drafts cannot be kept in %s (%v), so the next run will ask the model again", d.dir, safefile.Cause(err))
	}
}
