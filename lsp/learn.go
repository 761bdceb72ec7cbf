package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize/english"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/history/forge"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/model/infer"
)

// learn does what the command line's learn does, for one project.
func (s *server) learn(ctx context.Context, c call) (any, error) {
	ctx, task := s.startTask(ctx, c.token, "Learning from the code and past reviews")
	defer task.end()
	p, err := s.projectOf(ctx, c.local)
	if err != nil {
		return nil, err
	}
	summary, err := s.readReviews(ctx, p, c, task)
	if errors.Is(err, context.Canceled) {
		task.conclude(protocol.MessageTypeInfo, "Learning is paused. The next run will resume where it stopped.")
	}
	if err != nil {
		return nil, withSignIn(err)
	}
	fromCode := s.describeRepository(ctx, p, summary.Repository)
	if summary.Unread != nil {
		// Only an error has an editor offer its sign-in, or another source.
		unread := fmt.Errorf("%sReviews were not read: %w", fromCode, summary.Unread)
		if fromCode == "" && summary.Threads == 0 || mayNeedSignIn(unread) {
			return nil, withSignIn(unread)
		}
		s.client.show(protocol.MessageTypeInfo, unread.Error())
		return summary, nil
	}

	encoder, err := s.neededEncoder()
	if err != nil {
		task.Notef("Learning without vectors: %v.", err)
	}
	added := english.Plural(summary.Added, "new thread", "")
	message := fmt.Sprintf("Learned %s; the memory holds %d.", added, summary.Threads)
	if encoder != nil && summary.Added > 0 { // a pop-up may show only its start
		message = fmt.Sprintf("Learned %s, ready to use now. The memory holds %d; its vectors are being added in the background.", added, summary.Threads)
	}
	s.client.show(protocol.MessageTypeInfo, strings.TrimSpace(message+" "+fromCode))
	switch {
	case encoder == nil || summary.Threads == 0:
		return summary, nil
	case c.Background:
		s.embedInBackground(p, encoder)
		return summary, nil
	}
	summary.Embedded, err = s.embed(ctx, p, encoder, task)
	return summary, err
}

// describeRepository returns a sentence and a space, or "" if no lesson of the code and its commits is in use.
func (s *server) describeRepository(ctx context.Context, p *project, read *learn.RepositorySummary) string {
	if read == nil || read.Lessons == 0 {
		return ""
	}
	list, err := s.catalogue(ctx, p.Root, false)
	if s.logError("listing the lessons", err); err != nil || list.FromRepository() == 0 {
		return ""
	}
	return fmt.Sprintf("The code and its commits taught %s. ", english.Plural(list.FromRepository(), "lesson", ""))
}

// readReviews learns all but the vectors.
func (s *server) readReviews(ctx context.Context, p *project, c call, task *task) (*learn.Summary, error) {
	defer debug.FreeOSMemory() // a server lives long, and never needs that much again
	for i, name := range c.Sources {
		if _, err := os.Stat(filepath.Join(p.Root, name)); err == nil && !filepath.IsAbs(name) {
			c.Sources[i] = filepath.Join(p.Root, name)
		}
	}
	plan, err := learn.NewPlan(ctx, p.Workspace, c.Sources, learn.SourceOptions{GitHubToken: c.GitHubToken})
	if err != nil {
		return nil, err
	}
	s.replaceEmbedding(p, nil)
	defer s.refresh() // a run that fails or is cancelled keeps what it has read
	published := func(threads int) {
		if threads > 0 {
			task.lead(english.Plural(threads, "thread", "") + " ready to use")
		}
	}
	summary, err := plan.Run(ctx, learn.Options{Store: p.Store, Checkout: new(p.Checkout()), Reporter: task, Published: published})
	if summary.Repository != nil {
		for _, note := range summary.Repository.Notes {
			task.Notef("%s", note)
		}
	}
	if err != nil && summary.Added > 0 && summary.Threads > 0 {
		err = fmt.Errorf("learned %s, ready to use, and then stopped: %w", english.Plural(summary.Added, "new thread", ""), err)
	}
	return summary, err
}

func mayNeedSignIn(err error) bool {
	noToken, isNoToken := errors.AsType[*forge.NoTokenError](err)
	return isNoToken && noToken.Site == "https://github.com"
}

// withSignIn marks an error that a token for github.com may mend, so that an editor can offer its own sign-in.
func withSignIn(err error) error {
	if !mayNeedSignIn(err) {
		return err
	}
	return &jsonrpc2.Error{Code: jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), Message: err.Error(), Data: []byte(`{"signIn":"github"}`)}
}

func (s *server) embed(ctx context.Context, p *project, encoder *infer.Embedder, task *task) (embedded int, err error) {
	defer debug.FreeOSMemory()
	defer s.refresh()
	return learn.Embed(ctx, learn.Options{Store: p.Store, Embedder: encoder, Reporter: task})
}

// embedInBackground adds vectors as a task of the server's own, which no command waits for.
func (s *server) embedInBackground(p *project, encoder *infer.Embedder) {
	ctx, stop := context.WithCancel(s.ctx)
	s.replaceEmbedding(p, stop)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spawn(func() {
		defer stop()
		ctx, task := s.startTask(ctx, nil, "ragrev")
		defer task.end()
		_, err := s.embed(ctx, p, encoder, task)
		if err != nil && ctx.Err() == nil && !errors.Is(err, infer.ErrClosed) { // the last when the user chose another model
			task.conclude(protocol.MessageTypeWarning, fmt.Sprintf("Some past reviews have no vectors, and are searched by their words alone: %v", err))
		}
	})
}

// replaceEmbedding stops the background work on a memory, which holds its lock
// for minutes and loses little by stopping. Next stops what takes its place, and may be nil.
func (s *server) replaceEmbedding(p *project, next context.CancelFunc) {
	previous, _ := s.embeddings.Swap(p.Store, next)
	if stop, _ := previous.(context.CancelFunc); stop != nil {
		stop()
	}
}
