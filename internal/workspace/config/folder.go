package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// CheckFolder refuses a folder that is a link or lies below one, through which a checkout
// could have anything read or written. It need not exist.
func (c Checkout) CheckFolder(dir string) error {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(c.Path(dir)); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a link or a file; make it a plain folder", dir)
		}
	}
	return nil
}

// List returns the names in a folder, in order, with those that only git has. A missing folder is empty.
func (c Checkout) List(dir string) (names []string, _ error) {
	if _, err := os.Lstat(c.Path(dir)); err == nil {
		if err := c.CheckFolder(dir); err != nil {
			return nil, err
		}
		entries, err := os.ReadDir(c.Path(dir))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	} else if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	paths, err := c.listInGit(dir)
	for _, file := range paths {
		if below, ok := strings.CutPrefix(file, dir+"/"); ok && below != "" {
			name, _, _ := strings.Cut(below, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// listInGit returns the files of a folder, and maybe others, that a bare repository or a sparse checkout has not on disk.
func (c Checkout) listInGit(dir string) (paths []string, _ error) {
	switch {
	case c.Repo == nil:
	case c.Repo.Root == "":
		out, _ := c.Repo.Run(context.Background(), "", "ls-tree", "-z", "--name-only", "HEAD", "--", dir+"/") // there may be no commit yet
		return strings.Split(string(out), "\x00"), nil
	case c.Repo.MayBeSparse():
		outside, err := c.leftOutAround(dir)
		return slices.Collect(maps.Keys(outside)), err
	}
	return nil, nil
}
