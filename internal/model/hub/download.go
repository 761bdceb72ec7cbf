package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/ragrev/ragrev-lsp/internal/base/httpclient"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
)

// ErrDamaged means that what arrived is not the file that was asked for.
var ErrDamaged = errors.New("the content does not match its hash, so it was discarded; " +
	"try again, and check HF_ENDPOINT and the proxy if this repeats")

// Download fetches files into dir, in the repository's layout. A file gets its
// name only once its hash is right; until then it is a partial file beside it,
// from which a later call resumes. The caller keeps other writers out of dir.
func (c *Client) Download(ctx context.Context, snap Snapshot, files []File, dir string, report progress.Reporter) error {
	for _, file := range files {
		if !filepath.IsLocal(filepath.FromSlash(file.Path)) || !hashPattern().MatchString(file.Hash) {
			return fmt.Errorf("%s lists a file with an unusable name or hash: %q", snap.Repo, file.Path)
		}
	}
	task := report.Start("Downloading "+snap.Repo, Remaining(files, dir), progress.Bytes)
	defer task.Done()
	for _, file := range files {
		t := &transfer{client: c, file: file, dir: dir, task: task}
		err := t.run(ctx, c.fileURL(snap.Repo, snap.Commit, file.Path))
		if code := httpclient.Status(err); code == http.StatusNotFound || code == http.StatusForbidden {
			// Some mirrors keep only the newest commit. The hash still decides.
			if other := t.run(ctx, c.fileURL(snap.Repo, "main", file.Path)); errors.Is(other, ErrDamaged) {
				err = fmt.Errorf("%s does not serve commit %s, and the file on its main branch differs; use another HF_ENDPOINT", c.Host(), snap.Commit)
			} else {
				err = other
			}
		}
		if err != nil {
			return fmt.Errorf("download %s of %s: %w", file.Path, snap.Repo, err)
		}
	}
	return nil
}

// Remaining returns how many bytes of files are not yet in dir.
func Remaining(files []File, dir string) int64 {
	var total int64
	for _, file := range files {
		if sizeOf(file.final(dir)) != file.Size {
			total += max(file.Size-sizeOf(file.partial(dir)), 0)
		}
	}
	return total
}

func (f File) final(dir string) string { return filepath.Join(dir, filepath.FromSlash(f.Path)) }

// partial has the hash in its name, so that only the same content is resumed.
func (f File) partial(dir string) string { return fmt.Sprintf("%s.%.12s.part", f.final(dir), f.Hash) }

// check returns ErrDamaged unless the file at path is f.
func (f File) check(path string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	sum := sha256.New()
	if len(f.Hash) == 2*sha1.Size {
		sum = sha1.New()
		_, _ = fmt.Fprintf(sum, "blob %d\x00", f.Size)
	}
	if _, err := io.Copy(sum, in); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.Hash {
		return ErrDamaged
	}
	return nil
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// A transfer brings one file over as many requests as it takes.
type transfer struct {
	client *Client
	file   File
	dir    string
	task   progress.Task

	out      *os.File
	offset   int64 // where the next byte goes
	furthest int64 // the largest offset so far: bytes fetched again are not progress
}

func (t *transfer) run(ctx context.Context, address string) error {
	final, partial := t.file.final(t.dir), t.file.partial(t.dir)
	if t.file.check(final) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(final), 0o755); err != nil {
		return err
	}
	for {
		resumed := sizeOf(partial) > 0
		err := t.fill(ctx, address, partial)
		if err == nil {
			err = t.file.check(partial)
		}
		if err == nil {
			return robustio.Rename(partial, final) // on Windows a virus scanner may have it open
		}
		if !errors.Is(err, ErrDamaged) {
			if sizeOf(partial) > 0 {
				return fmt.Errorf("%w; run the command again to resume", err)
			}
			return err
		}
		if err := os.Remove(partial); err != nil {
			return err
		}
		if !resumed { // otherwise the fault may lie in what an earlier run left
			return ErrDamaged
		}
	}
}

// fill extends the partial file to its full size.
func (t *transfer) fill(ctx context.Context, address, partial string) (err error) {
	if t.out, err = os.OpenFile(partial, os.O_WRONLY|os.O_CREATE, 0o644); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.out.Close()) }()
	// Each request that adds to the file earns a new round of attempts.
	for have := sizeOf(partial); have < t.file.Size; have = t.offset {
		t.furthest = max(t.furthest, have)
		err := t.client.request(ctx, http.MethodGet, address, have, func(resp *http.Response) error { return t.receive(resp, have) })
		if httpclient.Status(err) == http.StatusRequestedRangeNotSatisfiable {
			return ErrDamaged // the server's file is shorter than it should be
		}
		if err == nil && t.offset < t.file.Size {
			err = t.client.http.Pause(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// receive writes the answer to a request for the bytes from have on. It fails unless the file grows.
func (t *transfer) receive(resp *http.Response, have int64) error {
	t.offset = have
	if resp.StatusCode != http.StatusPartialContent { // the server ignores ranges
		t.offset = 0
	} else if !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", have)) {
		return ErrDamaged
	}
	// One byte too many is enough to fail the hash, however long the body is.
	_, err := io.Copy(t, io.LimitReader(resp.Body, t.file.Size-t.offset+1))
	_, disk := errors.AsType[*os.PathError](err)
	if t.offset > have && !disk {
		return nil
	}
	if disk || errors.Is(err, httpclient.ErrSilent) {
		return err
	}
	return httpclient.Failure{Err: fmt.Errorf("the connection to %s ended after %d of %d bytes", t.client.Host(), t.offset, t.file.Size)}
}

// Write writes to the partial file and reports the progress.
func (t *transfer) Write(p []byte) (int, error) {
	n, err := t.out.WriteAt(p, t.offset)
	if t.offset += int64(n); t.offset > t.furthest {
		t.task.Add(t.offset - t.furthest)
		t.furthest = t.offset
	}
	return n, err
}
