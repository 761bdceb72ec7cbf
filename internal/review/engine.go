// Package review is the one engine behind the editor, the command line and the
// evaluation. It turns a document and a memory into findings: it anchors,
// scores and suppresses them. It does not know how they are shown, how lessons
// are mined, or how models run.
package review

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal"
	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
	"github.com/ragrev/ragrev-lsp/javaparse"
	"github.com/ragrev/ragrev-lsp/retrieve"
)

// Options says what an Engine reviews with.
type Options struct {
	// Store is the folder of the team's memory, which need not exist yet.
	Store string
	// Root is the folder that holds .ragrev.
	Root string
	// Repo holds Root, and is nil outside git.
	Repo *git.Repo
	// Confined leaves unread the files that a link leads to outside Root.
	Confined bool
	// NeverWait has documents checked with what is known of the project, which is nothing until ReadProject has returned.
	NeverWait bool
	// IsOneRun says that no file is removed or renamed while the engine is open, so that each is looked for only once.
	IsOneRun bool
	// OnlyChecks says that the engine is for one run of Check, at the threshold that the team has.
	OnlyChecks bool
	// NoStarter leaves out the starter memory.
	NoStarter bool
	// Trial, unless it is nil, stands in place of all that the team has written.
	Trial *rules.Rule
	// NoPersonal leaves out the personal dismissals, for an answer that is the same for the whole team.
	NoPersonal bool
	// Models is nil to do without them. Several engines may share one.
	Models Models
	// RebuildIndex replaces an index that cannot be read. If it is nil, that is an error.
	RebuildIndex func(context.Context, *store.Store) error
	// Warn is told, once for each, of what is missing or broken but can be done without.
	Warn func(message string)
}

// An Engine reviews documents. It may be used from several goroutines, and
// takes up a new index at its next call.
type Engine struct {
	opts    Options
	starter *index.Index   // nil if left out
	project *project.Index // nil without a root
	drafts  *draftFolder
	warned  sync.Map

	dismissalCache fileCache[*dismissalSet]
	rulesCache     fileCache[teamRules]
	writtenCache   writtenCache
	outlines       memo[*javaparse.File]

	// mu is held for reading for as long as a call uses the index.
	mu    sync.RWMutex
	store *store.Store
	team  *index.Index // nil until something is learned
	stamp string
	// profiles are those of the code in the threads of team.
	profiles memo[retrieve.Profile]
}

// Prepare starts on what every engine needs of the program's own data, for a caller that has to wait for git first.
func Prepare() {
	go func() {
		starter.Lessons()
		internal.MinerDigest()
		internal.ExtractorDigest()
	}()
}

// Open returns an engine. A store that cannot be read is an error; an index
// that cannot, or whose lessons come from another miner, is given to Options.RebuildIndex.
func Open(ctx context.Context, opts Options) (*Engine, error) {
	e := OpenMemory(opts, nil)
	if err := e.upgrade(ctx, e.load(ctx)); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// OpenIn is Open and ReadProject, side by side. Any rebuilding comes last, so that its warning does not cut into the progress.
func OpenIn(ctx context.Context, opts Options, tree project.Tree, reporter progress.Reporter) (*Engine, error) {
	e := OpenMemory(opts, nil)
	var reading errgroup.Group
	reading.Go(func() error { return e.ReadProject(ctx, tree, reporter) })
	found := e.openIndex(ctx)
	err := reading.Wait()
	if err == nil {
		err = e.upgrade(ctx, e.repair(ctx, found))
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// upgrade has another miner's lessons learned again, unless loading them failed. It is only for an engine
// that is being opened: a running one would take turns for ever with a server of another version.
func (e *Engine) upgrade(ctx context.Context, failure error) error {
	if failure != nil || e.team == nil || !e.team.OtherMiner || e.opts.RebuildIndex == nil {
		return failure
	}
	if err := e.rebuild(ctx); err != nil {
		e.warn("reviewing with the lessons that another version learned: %v", err)
		return nil
	}
	return errors.Join(e.unload(), e.load(ctx))
}

// OpenMemory returns an engine over a team's memory that is in no store, and which it will close.
func OpenMemory(opts Options, team *index.Index) *Engine {
	e := &Engine{opts: opts, team: team, drafts: newDraftFolder(opts.Store)}
	if opts.Root != "" {
		e.project = project.New(opts.Root, opts.Repo)
	}
	if !opts.NoStarter {
		e.starter = index.InMemory(starter.Threads, starter.Lessons())
		e.starter.Starter = true
		e.starter.Thread = func(_ context.Context, id int64) (*thread.Thread, error) { return starter.Thread(id), nil }
	}
	return e
}

// Close releases the memory. It does not close the models.
func (e *Engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.project != nil {
		e.project.Close()
	}
	err := e.unload()
	if e.starter != nil {
		err = errors.Join(err, e.starter.Close())
		e.starter = nil
	}
	return err
}

// Threads returns how many threads of the team's the engine knows.
func (e *Engine) Threads(ctx context.Context) int {
	defer e.acquireIndex(ctx)()
	if e.team == nil {
		return 0
	}
	return e.team.Threads
}

func (e *Engine) warn(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if _, said := e.warned.LoadOrStore(message, true); !said && e.opts.Warn != nil {
		e.opts.Warn(message)
	}
}

func (e *Engine) warnOf(err error) {
	if err != nil {
		e.warn("%v", err)
	}
}

// acquireIndex takes up any new index, and holds it until release is called.
func (e *Engine) acquireIndex(ctx context.Context) (release func()) {
	stamp := index.Stamp(e.opts.Store)
	e.mu.RLock()
	if stamp != e.stamp && e.opts.Store != "" {
		e.mu.RUnlock()
		e.mu.Lock()
		if stamp != e.stamp {
			e.warnOf(errors.Join(e.unload(), e.load(context.WithoutCancel(ctx))))
		}
		e.mu.Unlock()
		e.mu.RLock()
	}
	return e.mu.RUnlock
}

func (e *Engine) load(ctx context.Context) error { return e.repair(ctx, e.openIndex(ctx)) }

// openIndex opens the store and its index as they are.
func (e *Engine) openIndex(ctx context.Context) (err error) {
	e.stamp = index.Stamp(e.opts.Store)
	e.store, err = store.Open(ctx, e.opts.Store)
	if errors.Is(err, store.ErrNone) {
		return nil
	} else if err != nil {
		return err
	}
	open := index.Open
	if e.opts.OnlyChecks && !e.mayNameQuietLessons() {
		open = index.OpenWithoutQuiet
	}
	if e.team, err = open(e.store); err == nil {
		e.stamp = e.team.Stamp()
	}
	return err
}

// repair takes what openIndex returned, and replaces an index that is unusable.
func (e *Engine) repair(ctx context.Context, failure error) error {
	if !errors.Is(failure, index.ErrUnusable) || e.opts.RebuildIndex == nil {
		return failure
	}
	if err := e.rebuild(ctx); err != nil {
		e.warn("reviewing without the team's memory: %v", err)
		return nil
	}
	if err := e.unload(); err != nil {
		return err
	}
	return e.openIndex(ctx)
}

func (e *Engine) mayNameQuietLessons() bool {
	team := e.rules()
	return len(team.Enable) > 0 || len(team.Mute) > 0 || team.MinConfidence != nil
}

// slowRebuild is the number of threads from which a rebuild takes long enough to be announced.
const slowRebuild = 500

func (e *Engine) rebuild(ctx context.Context) error {
	if threads, err := e.store.Count(ctx); err == nil && threads >= slowRebuild {
		e.warn("learning the lessons of %d threads again for this version; that is done once", threads)
	}
	return e.opts.RebuildIndex(ctx, e.store)
}

func (e *Engine) unload() (err error) {
	if e.team != nil {
		err = e.team.Close()
	}
	if e.store != nil {
		err = errors.Join(err, e.store.Close())
	}
	e.team, e.store, e.profiles = nil, nil, memo[retrieve.Profile]{}
	return err
}

// memories returns the team's memory and then the starter memory, of those that there are.
func (e *Engine) memories() []*index.Index {
	var all []*index.Index
	for _, x := range []*index.Index{e.team, e.starter} {
		if x != nil {
			all = append(all, x)
		}
	}
	return all
}
