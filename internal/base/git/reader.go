package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// maxObject bounds what is read into memory.
const maxObject = 32 << 20

// The errors for an object that cannot be had. The Reader stays usable.
var (
	ErrMissing  = errors.New("not in the repository")
	ErrTooLarge = errors.New("larger than the limit of 32 MiB")
)

// A Reader reads many objects through long-lived git processes. It serves one
// goroutine at a time.
type Reader struct {
	ctx            context.Context
	repo           *Repo
	objects, diffs pipe
}

// NewReader returns a Reader. Its Changes lists only files that match pathspec.
func (r *Repo) NewReader(ctx context.Context, pathspec string) *Reader {
	return &Reader{
		ctx:     ctx,
		repo:    r,
		objects: pipe{args: []string{"cat-file", "--batch"}},
		diffs:   pipe{args: []string{"diff-tree", "--stdin", "--no-commit-id", "--root", "-r", "-z", "-M", "-l200", "--", pathspec}},
	}
}

// Close ends the processes.
func (r *Reader) Close() {
	_ = r.objects.stop()
	_ = r.diffs.stop()
}

// File returns the content of a file in a commit.
func (r *Reader) File(commit, path string) ([]byte, error) {
	if !IsID(commit) || strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../") {
		return nil, ErrMissing
	}
	return r.Object(commit + ":" + path)
}

// Object returns the content of the object with the given name.
func (r *Reader) Object(name string) ([]byte, error) {
	if strings.ContainsAny(name, "\n\r\x00") {
		return nil, ErrMissing
	}
	out, err := r.ask(&r.objects, name+"\n")
	if err != nil {
		return nil, err
	}
	header, err := out.ReadString('\n')
	if err != nil {
		return nil, r.broken(&r.objects, err)
	}
	size, err := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1 : len(header)-1])
	if err != nil { // "missing" or "ambiguous"
		return nil, ErrMissing
	}
	if size > maxObject {
		_ = r.objects.stop()
		return nil, ErrTooLarge
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(out, data); err != nil {
		return nil, r.broken(&r.objects, err)
	}
	return data[:size], nil
}

// Blobs returns the names of all blobs below a tree.
func (r *Reader) Blobs(tree string) ([]string, error) {
	entries, err := r.tree(tree)
	var blobs []string
	for _, e := range entries {
		found := []string{e.id()}
		if e.isTree() {
			if found, err = r.Blobs(e.id()); err != nil {
				return append(blobs, found...), err
			}
		}
		blobs = append(blobs, found...)
	}
	return blobs, err
}

// A FileChange is one entry of a diff.
type FileChange struct {
	// Status is git's letter for it, such as 'D' for deleted or 'U' for unmerged.
	Status           byte
	Path, Mode, Blob string
	// OldPath and OldBlob are empty unless it was, under this name or another, a regular file.
	OldPath, OldBlob string
}

// IsRegular reports whether the change leaves a regular file.
func (c FileChange) IsRegular() bool { return strings.HasPrefix(c.Mode, "100") }

// DiffIndex lists the files that match pathspec and differ from a tree, which is the last argument.
func (r *Repo) DiffIndex(ctx context.Context, pathspec string, args ...string) ([]FileChange, error) {
	out, err := r.Run(ctx, "", slices.Concat([]string{"diff-index", "-z", "-M", "-l5000"}, args, []string{"--", pathspec})...)
	if err != nil {
		return nil, err
	}
	return readChanges(bufio.NewReader(strings.NewReader(string(out) + "#\n")))
}

// Changes lists the regular files that differ between base and commit, leaving out
// deleted ones. An empty base is the commit's parent; a merge then has none.
func (r *Reader) Changes(base, commit string) ([]FileChange, error) {
	for _, id := range strings.Fields(commit + " " + base) {
		if !IsID(id) {
			return nil, ErrMissing
		}
		if _, err := r.Object(id); err != nil {
			return nil, err
		}
	}
	// diff-tree echoes a line that names no object, which marks the end of the reply.
	out, err := r.ask(&r.diffs, strings.TrimSpace(commit+" "+base)+"\n#\n")
	if err != nil {
		return nil, err
	}
	changes, err := readChanges(out)
	if err != nil {
		// diff-tree dies of a blob that a partial or shallow clone lacks.
		if err = r.broken(&r.diffs, err); r.ctx.Err() == nil {
			err = fmt.Errorf("%w: %w", ErrMissing, err)
		}
	}
	return slices.DeleteFunc(changes, func(c FileChange) bool { return !c.IsRegular() }), err
}

// readChanges reads git's raw format, up to a line that starts with "#".
func readChanges(out *bufio.Reader) ([]FileChange, error) {
	var changes []FileChange
	for {
		if first, err := out.ReadByte(); err != nil {
			return nil, err
		} else if first == '#' {
			_, err = out.ReadString('\n')
			return changes, err
		}
		header, _ := out.ReadString(0) // the next read reports any error
		path, err := out.ReadString(0)
		if err != nil {
			return nil, err
		}
		fields := strings.Fields(header) // old mode, new mode, old blob, new blob, status
		if len(fields) != 5 {
			return nil, fmt.Errorf("a diff has the header %q", header)
		}
		change := FileChange{Status: fields[4][0], Path: path[:len(path)-1], Mode: fields[1], Blob: fields[3]}
		if strings.HasPrefix(fields[0], "100") {
			change.OldPath, change.OldBlob = change.Path, fields[2]
		}
		if change.Status == 'R' {
			if path, err = out.ReadString(0); err != nil {
				return nil, err
			}
			change.Path = path[:len(path)-1]
		}
		changes = append(changes, change)
	}
}

// A pipe is a git process that answers requests, started on first use.
type pipe struct {
	args   []string
	cmd    *exec.Cmd
	in     io.WriteCloser
	raw    io.ReadCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

func (r *Reader) ask(p *pipe, request string) (*bufio.Reader, error) {
	if p.cmd == nil {
		cmd := r.repo.Command(r.ctx, p.args...)
		p.stderr.Reset()
		cmd.Stderr = &p.stderr
		var inErr, outErr error
		p.in, inErr = cmd.StdinPipe()
		p.raw, outErr = cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr); err != nil {
			return nil, err
		}
		if err := cmd.Start(); err != nil {
			return nil, failure(err, "")
		}
		p.cmd, p.out = cmd, bufio.NewReaderSize(p.raw, 64<<10)
	}
	if _, err := io.WriteString(p.in, request); err != nil {
		return nil, r.broken(p, err)
	}
	return p.out, nil
}

func (r *Reader) broken(p *pipe, cause error) error {
	cause = errors.Join(cause, p.stop())
	if r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	return failure(cause, p.stderr.String())
}

func (p *pipe) stop() error {
	if p.cmd == nil {
		return nil
	}
	cmd := p.cmd
	p.cmd = nil
	return errors.Join(p.in.Close(), p.raw.Close(), cmd.Wait())
}
