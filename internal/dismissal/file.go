package dismissal

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/ragrev/ragrev-lsp/internal/atomicfile"
	"github.com/ragrev/ragrev-lsp/internal/config"
)

const (
	version  = 1
	header   = "# ragrev dismissals, format "
	fileName = "dismissed"
)

// A File is a list of dismissals: a header, then one JSON object a line, sorted.
type File struct {
	Path string
	// lockDir is where writers meet. It is outside the checkout, which gets only the list.
	lockDir string
}

// Files returns the team's file, under a workspace's root, and the user's own, in a store.
func Files(root, store string) (team, personal File) {
	return File{filepath.Join(root, ".ragrev", fileName), store}, File{filepath.Join(store, fileName), store}
}

// Read returns the dismissals. A line that cannot be read is named in the
// error, and the others are still returned.
func (f File) Read() ([]Dismissal, error) {
	content, err := config.ReadTeamFile("", f.Path)
	if err != nil {
		return nil, err
	}
	all, err := parse(content)
	if err != nil {
		err = fmt.Errorf("%s: %w", f.Path, err)
	}
	return all, err
}

func parse(content string) (all []Dismissal, fault error) {
	for i, line := range strings.Split(content, "\n") {
		line = strings.TrimSpace(line)
		if format, ok := strings.CutPrefix(line, header); ok && format != strconv.Itoa(version) {
			return nil, fmt.Errorf("written by a newer ragrev-lsp (format %s); upgrade to use it", format)
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var d Dismissal
		if err := json.Unmarshal([]byte(line), &d); err == nil && len(d.Asks) > 0 {
			all = append(all, d)
		} else if fault == nil {
			fault = fmt.Errorf("line %d is not a dismissal; mend or remove it", i+1)
		}
	}
	return all, fault
}

// Update replaces the list with what change makes of it. It refuses a file that it cannot read whole.
func (f File) Update(ctx context.Context, change func([]Dismissal) []Dismissal) error {
	for _, dir := range []string{f.lockDir, filepath.Dir(f.Path)} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	if info, err := os.Lstat(filepath.Dir(f.Path)); err == nil && !info.IsDir() && filepath.Dir(f.Path) != f.lockDir {
		return fmt.Errorf("%s is a link; a checkout may not choose where to write", filepath.Dir(f.Path))
	}
	lock := flock.New(filepath.Join(f.lockDir, fileName+".lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	all, err := f.Read()
	if err != nil {
		return err
	}
	var lines []string
	for _, d := range change(all) {
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(d); err != nil {
			return err
		}
		lines = append(lines, line.String())
	}
	slices.Sort(lines)
	if len(lines) > 0 && filepath.Dir(f.Path) != f.lockDir {
		if err := mergeByUnion(filepath.Dir(f.Path)); err != nil {
			return err
		}
	}
	atomicfile.RemoveLeftovers(f.Path)
	return atomicfile.Write(f.Path, []byte(header+strconv.Itoa(version)+"\n"+strings.Join(slices.Compact(lines), "")), 0o644)
}

// mergeByUnion tells git to keep both sides' lines, so that two people's dismissals never conflict.
func mergeByUnion(dir string) error {
	const rule = fileName + " merge=union\n"
	path := filepath.Join(dir, ".gitattributes")
	old, err := config.ReadTeamFile("", path)
	if err != nil || strings.Contains(old, fileName) {
		return err
	}
	atomicfile.RemoveLeftovers(path)
	return atomicfile.Write(path, []byte(rule+old), 0o644)
}
