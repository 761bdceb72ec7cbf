package lsp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// stat returns the fields of a process's status that follow its name, or nil if it is gone.
func stat(id int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	return strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
}

// cpuTime returns how long a process has run, to the kernel's hundredth of a second.
func cpuTime(t testing.TB, id int) (total time.Duration) {
	for _, field := range stat(id)[11:13] {
		ticks, err := strconv.Atoi(field)
		must(t, err)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}

// poll waits for a change in another process, for which the system has no event.
func poll(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for tick, deadline := time.Tick(5*time.Millisecond), time.Now().Add(patience); !holds(); {
		if (<-tick).After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// workers returns the IDs of the workers that this editor's server has started.
func (e *editor) workers() (ids []int) {
	parent := os.Getpid()
	if e.process != nil {
		parent = e.process.Process.Pid
	}
	all, err := filepath.Glob("/proc/[0-9]*")
	must(e.t, err)
	for _, dir := range all {
		id, _ := strconv.Atoi(filepath.Base(dir))
		if fields := stat(id); len(fields) > 1 && fields[1] == strconv.Itoa(parent) {
			if args, _ := os.ReadFile(dir + "/cmdline"); strings.HasSuffix(string(args), "\x00worker\x00") {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// midDraft returns a real server whose generator is loaded and at work on a
// draft, and the wait for that draft.
func midDraft(t *testing.T) (b *buffer, worker int, wait func() error) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	withModels(t)
	b = start(repo, setup{process: []string{}, settings: object{"codeLens": false}}).open("Poller.java", misspeltPoller)
	must(t, b.execute(commandReviewMethod, b.at("return rounds")))
	workers := b.workers()
	if len(workers) != 1 {
		t.Fatalf("the server has the workers %v, want one", workers)
	}
	idle := cpuTime(t, workers[0])
	wait = b.begin(commandReviewMethod, b.at("Thread.sleep"))
	poll(t, "the worker to begin", func() bool { return cpuTime(t, workers[0]) > idle+100*time.Millisecond })
	return b, workers[0], wait
}

func TestTheServerOutlivesItsWorker(t *testing.T) {
	b, worker, wait := midDraft(t)
	must(t, syscall.Kill(worker, syscall.SIGKILL))
	wantError(t, wait(), "the next request starts a new one")

	must(t, b.execute(commandReviewMethod, b.at("Thread.sleep")))
	if workers := b.workers(); len(workers) != 1 || workers[0] == worker {
		t.Errorf("the server has the workers %v after %d was killed", workers, worker)
	}
	wantParts(t, b.hover("Thread.sleep"), "**Draft**", "Typo")
}

func TestServerAndWorkerEndWithTheEditor(t *testing.T) {
	b, worker, _ := midDraft(t)
	closed := time.Now()
	b.input.Close() // which is all that a server sees of an editor being killed
	b.await(b.exited, "the server to exit")
	if took := time.Since(closed); took > time.Second || b.exitErr != nil {
		t.Errorf("the server took %v to exit, with %v", took, b.exitErr)
	}
	if err := syscall.Kill(worker, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the worker is still there: %v", err)
	}
}

func TestAnIdleWorkerIsUnloaded(t *testing.T) {
	b := drafting(t, setup{script: &script{}, settings: onRequest, pace: func(p *pace) { p.idle = 2 * time.Second }})
	must(t, b.execute(commandReviewMethod, b.at("await")))
	workers := b.workers()
	if len(workers) != 1 {
		t.Fatalf("the server has the workers %v, want one", workers)
	}
	poll(t, "the worker to end", func() bool { return len(stat(workers[0])) == 0 })
}

func TestTheGeneratorRunsAtALowPriority(t *testing.T) {
	_, worker, _ := midDraft(t)
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", worker))
	must(t, err)
	for _, thread := range threads {
		id, err := strconv.Atoi(thread.Name())
		must(t, err)
		fields := stat(id)
		if len(fields) == 0 { // it has ended since it was listed
			continue
		}
		if nice, _ := strconv.Atoi(fields[16]); nice <= 0 {
			t.Errorf("thread %d of %d has the niceness %d", id, len(threads), nice)
		}
	}
}
