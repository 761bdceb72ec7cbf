package infer

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// cancelGrace is how long a worker has to stop a cancelled run before it is killed.
	cancelGrace = 2 * time.Second
	// exitGrace is how long a worker that has closed its pipe has to exit with a status of its own.
	exitGrace = time.Second
	// tailSize is how much of a worker's stderr is kept for an error message.
	tailSize = 2048
)

// A process is the parent's end of one worker.
type process struct {
	cmd    *exec.Cmd
	kill   context.CancelFunc
	exited chan struct{}

	stdin  io.WriteCloser
	stdout *os.File
	lines  *bufio.Reader
	enc    *gob.Encoder
	dec    *gob.Decoder
	stderr tail
}

// startProcess starts a worker, which is killed when ctx ends.
func startProcess(ctx context.Context) (_ *process, err error) {
	p := &process{exited: make(chan struct{})}
	ctx, p.kill = context.WithCancel(ctx)
	defer func() {
		if err != nil {
			p.kill()
			err = fmt.Errorf("starting the worker process: %w", err)
		}
	}()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe: Wait closes that, perhaps before the last reply is read.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childOut.Close() }()
	p.cmd = exec.CommandContext(ctx, self, "worker")
	p.cmd.Env = append(os.Environ(), noTelemetry+"=1")
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = childOut, &p.stderr, exitGrace
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	p.stdout, p.lines = stdout, bufio.NewReader(stdout)
	p.enc, p.dec = gob.NewEncoder(p.stdin), gob.NewDecoder(p.lines)
	go func() {
		_ = p.cmd.Wait() // the outcome is in ProcessState
		close(p.exited)
	}()
	return p, nil
}

func (p *process) awaitGreeting() error {
	for {
		line, err := p.lines.ReadString('\n')
		switch {
		case err != nil:
			return p.died(false)
		case strings.HasSuffix(line, greeting):
			return nil
		case strings.Contains(line, strings.TrimRight(greeting, "0123456789\n")):
			return errors.New("ragrev-lsp was replaced by another version while running; restart it")
		}
	}
}

// exchange sends one request and waits for its result. When ctx ends it asks
// the worker to stop, and kills one that does not.
func (p *process) exchange(ctx context.Context, req request) (reply, error) {
	sent, finished := make(chan struct{}), make(chan struct{})
	var watcher sync.WaitGroup
	defer watcher.Wait() // so that a late cancellation cannot hit the next request
	defer close(finished)
	watcher.Go(func() {
		select {
		case <-finished:
		case <-ctx.Done():
			defer time.AfterFunc(cancelGrace, p.kill).Stop()
			<-sent
			_ = p.enc.Encode(request{Cancel: true}) // a dead worker is noticed by the reader
			<-finished
		}
	})
	err := p.enc.Encode(req)
	close(sent)
	var ack, r reply
	if err != nil || p.dec.Decode(&ack) != nil || p.dec.Decode(&r) != nil {
		return reply{}, p.died(ack.Received)
	}
	if r.Error != "" {
		return reply{}, errors.New(r.Error)
	}
	return r, nil
}

// stop ends the worker and waits for it. A worker holds nothing worth saving.
func (p *process) stop() {
	p.kill()
	<-p.exited
	_ = p.stdout.Close()
}

// died describes a worker whose pipe has broken.
func (p *process) died(received bool) error {
	defer time.AfterFunc(exitGrace, p.kill).Stop()
	<-p.exited
	return &deathError{p.cmd.ProcessState.String(), p.stderr.String(), received}
}

// A deathError says that the worker is gone.
type deathError struct {
	state, stderr string
	received      bool // whether it had begun on the request
}

func (e *deathError) Error() string {
	text := fmt.Sprintf("the worker process ended (%s); the next request starts a new one, and `ragrev-lsp doctor` checks the set-up", e.state)
	if e.stderr != "" {
		text += "; its last output was:\n" + e.stderr
	}
	return text
}

// A tail keeps the end of what is written to it. It is read only after the
// process has been waited for, so it needs no lock.
type tail struct{ data []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-tailSize):]
	return len(data), nil
}

func (t *tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.data), "")) }
