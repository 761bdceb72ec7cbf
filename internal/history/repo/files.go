package repo

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/java/generated"
)

// maxKept is how many bytes of the files at the tip stay in memory, since every learner reads them.
const maxKept = 64 << 20

var (
	buildNames = []string{"pom.xml", "build.gradle", "build.gradle.kts"}
	otherName  = lazy.Regexp(`(?i)^(?:\..*|BUILD|WORKSPACE|Makefile|.*\.(?:xml|gradle|kts|properties|toml|ya?ml|prefs|config|bazel|bzl|bp|mk|importorder|header|license))$`)
	// foreignFolders hold code that was copied in, that a program wrote, or that is a test's input.
	foreignFolders = []string{
		"vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "node_modules", ".mvn",
		"gen", "generated", "generated-sources", "generated-test-sources", "src-gen", "target", "resources", "testdata", "test-data",
	}
	// packageStarts are the folders from which a path spells a package, where "vendor" is a word like any other.
	packageStarts = []string{"java", "com", "org", "net", "io", "edu"}
)

func isForeign(file string) bool {
	isInPackage := false
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		if slices.Contains(foreignFolders, folder) && !isInPackage {
			return true
		}
		isInPackage = isInPackage || slices.Contains(packageStarts, folder)
	}
	return strings.HasPrefix(path.Base(file), "._")
}

// readFiles returns a function that tells whether a Java file, which may be gone, is one that the team wrote.
func (r *Repository) readFiles(ctx context.Context, listed []git.ListedFile, opts Options) (func(path string) bool, error) {
	isLeftOut := map[string]bool{}
	isOwn := func(file string) bool {
		if _, isKnown := isLeftOut[file]; !isKnown {
			isLeftOut[file] = isForeign(file) || opts.Covers != nil && !opts.Covers(file)
		}
		return !isLeftOut[file]
	}
	var paths []string
	for _, file := range listed {
		if !file.IsRegular {
			continue
		}
		r.blobs[file.Path] = file.Blob
		if path.Ext(file.Path) == ".java" && isOwn(file.Path) {
			paths = append(paths, file.Path)
		} else if path.Ext(file.Path) != ".java" && otherName().MatchString(path.Base(file.Path)) {
			r.OtherPaths = append(r.OtherPaths, file.Path)
		}
	}
	slices.Sort(paths)
	slices.Sort(r.OtherPaths)
	isMarked, err := r.markedByAttributes(ctx, paths)
	if err != nil {
		return nil, err
	}
	task := opts.Reporter.Start("Reading the code", int64(len(paths)), progress.Items)
	defer task.Done()
	kept := 0
	for _, file := range paths {
		task.Add(1)
		blob := r.blobs[file]
		content, err := r.Text(blob)
		if err != nil && !errors.Is(err, ErrUnreadable) {
			return nil, err
		}
		if isLeftOut[file] = err != nil || isMarked[file] || generated.Is(content); isLeftOut[file] {
			continue
		}
		r.Files = append(r.Files, File{Path: file, Blob: blob, Module: r.moduleOf(file)})
		if kept += len(content); kept <= maxKept {
			r.texts[blob] = content
		}
	}
	return isOwn, nil
}

func (r *Repository) moduleOf(file string) string {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if slices.ContainsFunc(buildNames, func(name string) bool { return r.blobs[dir+"/"+name] != "" }) {
			return dir
		}
	}
	if dir, _, found := strings.Cut("/"+file, "/src/"); found {
		return strings.TrimPrefix(dir, "/")
	}
	return ""
}

var foreignAttributes = []string{"linguist-generated", "linguist-vendored", "gitlab-generated"}

// markedByAttributes returns the files that the tip's .gitattributes calls generated or vendored.
func (r *Repository) markedByAttributes(ctx context.Context, paths []string) (map[string]bool, error) {
	marksAny := func(file string) bool {
		if path.Base(file) != ".gitattributes" {
			return false
		}
		content, _ := r.Other(file)
		return slices.ContainsFunc(foreignAttributes, func(name string) bool { return strings.Contains(content, name) })
	}
	if len(paths) == 0 || !slices.ContainsFunc(r.OtherPaths, marksAny) {
		return nil, nil
	}
	// Before 2.40, git reads a commit's attributes only from an index.
	dir, err := os.MkdirTemp("", "ragrev-index")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scratch := *r.Git
	scratch.Index = filepath.Join(dir, "index")
	if _, err := scratch.Run(ctx, "", "-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", r.Commit); err != nil {
		return nil, err
	}
	out, err := scratch.Run(ctx, strings.Join(paths, "\x00")+"\x00", append([]string{"check-attr", "--cached", "-z", "--stdin"}, foreignAttributes...)...)
	isMarked := map[string]bool{}
	// Each entry is a path, an attribute and its value.
	for fields := strings.Split(string(out), "\x00"); len(fields) > 3; fields = fields[3:] {
		if fields[2] == "set" || fields[2] == "true" {
			isMarked[fields[0]] = true
		}
	}
	return isMarked, err
}
