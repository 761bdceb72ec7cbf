package workspace

import (
	"context"
	"path/filepath"
	"strings"
)

// ignored returns the untracked files and folders that git ignores.
func (w *Workspace) ignored(ctx context.Context) (map[string]bool, error) {
	if w.NeedWorkTree() != nil {
		return map[string]bool{}, nil
	}
	out, err := w.Repo.Run(ctx, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(out), "\x00") {
		ignored[strings.TrimSuffix(path, "/")] = true
	}
	return ignored, err
}

// Generated returns the paths of the files that .gitattributes marks as generated.
func (w *Workspace) Generated(ctx context.Context, files []File) (map[string]bool, error) {
	var paths strings.Builder
	for _, file := range files {
		if !strings.HasPrefix(file.Path, "../") && !filepath.IsAbs(file.Path) {
			paths.WriteString(file.Path + "\x00")
		}
	}
	generated := map[string]bool{}
	if w.Repo == nil || paths.Len() == 0 {
		return generated, nil
	}
	out, err := w.Repo.Run(ctx, paths.String(), "check-attr", "-z", "--stdin", "linguist-generated", "gitlab-generated")
	// Each entry is a path, an attribute and its value.
	for fields := strings.Split(string(out), "\x00"); len(fields) > 3; fields = fields[3:] {
		if fields[2] == "set" || fields[2] == "true" {
			generated[fields[0]] = true
		}
	}
	return generated, err
}

// Within returns a test of whether a file is one of some paths or lies below one. All are as Rel gives them.
func Within(paths ...string) func(file string) bool {
	isNamed := make(map[string]bool, len(paths))
	for _, path := range paths {
		isNamed[path] = true
	}
	return func(file string) bool {
		for end := len(file); end >= 0; end = strings.LastIndexByte(file[:end], '/') {
			if isNamed[file[:end]] {
				return true
			}
		}
		return isNamed["."]
	}
}
