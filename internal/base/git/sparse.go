package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// SparsePatterns returns the path of the file that makes a checkout sparse.
func (r *Repo) SparsePatterns() string { return filepath.Join(r.GitDir, "info", "sparse-checkout") }

// MayBeSparse reports, without running git, whether the work tree may lack files that git has for it.
func (r *Repo) MayBeSparse() bool {
	_, err := os.Stat(r.SparsePatterns())
	return err == nil && r.Root != ""
}

// OutsideCheckout returns the files that match a pathspec and that a sparse checkout leaves out.
func (r *Repo) OutsideCheckout(ctx context.Context, pathspec string) (map[string]bool, error) {
	outside := map[string]bool{}
	if !r.MayBeSparse() {
		return outside, nil
	}
	out, err := r.Run(ctx, "", "ls-files", "-z", "-t", "--", pathspec)
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if path, isSkipped := strings.CutPrefix(entry, "S "); isSkipped {
			outside[path] = true
		}
	}
	return outside, err
}

// outsideByIndex has an outsideListing for each index file and name that OutsideCheckoutAt was given.
var outsideByIndex sync.Map

type outsideListing struct {
	index   os.FileInfo
	outside map[string]bool
}

// OutsideCheckoutAt is OutsideCheckout for one file or small folder. It asks git again only when
// the index has changed, which git does by replacing it. The caller must not change the result.
func (r *Repo) OutsideCheckoutAt(ctx context.Context, name string) (map[string]bool, error) {
	if !r.MayBeSparse() {
		return nil, nil
	}
	path := cmp.Or(r.Index, filepath.Join(r.GitDir, "index"))
	index, unknown := os.Stat(path)
	kept, _ := outsideByIndex.Load([2]string{path, name})
	if old, isKept := kept.(outsideListing); isKept && unknown == nil && isUnchanged(old.index, index) {
		return old.outside, nil
	}
	outside, err := r.OutsideCheckout(ctx, ":(literal)"+name)
	if err == nil && unknown == nil {
		outsideByIndex.Store([2]string{path, name}, outsideListing{index, outside})
	}
	return outside, err
}

func isUnchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
