package lsp

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	javaproject "github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// An indexed engine finds the word "bad1" only while the class Cart has a field, and reads the project only once it may.
type indexed struct {
	engine
	mayRead chan struct{}
}

func (e indexed) ReadProject(ctx context.Context, tree javaproject.Tree, reporter progress.Reporter) error {
	select {
	case <-e.mayRead:
	case <-ctx.Done():
	}
	return e.engine.ReadProject(ctx, tree, reporter)
}

func (e indexed) Check(ctx context.Context, doc *review.Document, scope review.Scope) ([]review.Finding, error) {
	findings, err := e.engine.Check(ctx, doc, scope)
	if cart := doc.World.Class("Cart"); len(findings) > 0 && (cart == nil || len(cart.Fields) == 0) {
		findings = findings[1:]
	}
	return findings, err
}

func TestDiagnosticsFollowTheProjectAndNeverWaitForIt(t *testing.T) {
	const till, cart = "class Till { int bad1; int bad2; }", "class Cart { int size; }"
	for isRepo, create := range map[bool]func(testing.TB) folder{true: newRepo, false: newFolder} {
		t.Run(fmt.Sprint("in git: ", isRepo), func(t *testing.T) {
			root, mayRead := create(t), make(chan struct{})
			root.write("Cart.java", cart)
			root.write("Till.java", till)
			e := start(root, setup{script: &script{wrap: func(e engine) engine { return indexed{e, mayRead} }}})
			b := e.open("Till.java", till)
			b.wantUnderlined("bad2")
			close(mayRead)
			b.wantUnderlined("bad1", "bad2")

			other := e.open("Cart.java", cart)
			other.replace("int size;", "")
			b.wantUnderlined("bad2")
			other.close() // without saving
			b.wantUnderlined("bad1", "bad2")

			other = e.open("Cart.java", "class Cart {}")
			other.save()
			other.close()
			b.wantUnderlined("bad2")
		})
	}
}

// A counted engine tells how often the project has been read.
type counted struct {
	indexed
	reads *atomic.Int64
}

func (e counted) ReadProject(ctx context.Context, tree javaproject.Tree, reporter progress.Reporter) error {
	defer e.reads.Add(1)
	return e.engine.ReadProject(ctx, tree, reporter)
}

func TestTheProjectIsLookedAtOnlyWhileTheUserIsThere(t *testing.T) {
	const till = "class Till { int bad1; int bad2; }"
	root, reads := newFolder(t), new(atomic.Int64)
	root.write("Till.java", till)
	root.write("Cart.java", "class Cart { int size; }")
	always := func(p *pace) { p.survey = func(time.Duration) time.Duration { return time.Millisecond } }
	b := start(root, setup{pace: always, script: &script{wrap: func(e engine) engine { return counted{indexed{engine: e}, reads} }}}).open("Till.java", till)
	b.wantUnderlined("bad1", "bad2")

	before := reads.Load()
	time.Sleep(200 * time.Millisecond)           // in which nothing is to happen
	if more := reads.Load() - before; more > 3 { // what was asked for may still have been due
		t.Errorf("an idle server read the project %d times", more)
	}
	root.write("Cart.java", "class Cart {}")
	// A read that is under way may miss the write, and one sign of the user may come before the next is due.
	for written, deadline := reads.Load(), time.Now().Add(patience); reads.Load() < written+2 && time.Now().Before(deadline); {
		b.lenses()
	}
	b.wantUnderlined("bad2")
}
