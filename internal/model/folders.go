package model

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/model/convert"
)

// A repository in the layout of onnxruntime-genai has a folder for each device and precision, such as
// "cpu_and_mobile/cpu-int4-rtn-block-32". These match the names of those to take if none is named.
var (
	forCPU  = lazy.Regexp(`^cpu-int4\b`)
	forCUDA = lazy.Regexp(`^(cuda|gpu)-int4\b`)
)

// splitSource takes "owner/name/folder@revision" apart. The last two may be empty.
func splitSource(source string) (repo, folder, revision string) {
	repo, revision, _ = strings.Cut(source, "@")
	if parts := strings.SplitN(repo, "/", 3); len(parts) == 3 {
		repo, folder = parts[0]+"/"+parts[1], strings.TrimSuffix(parts[2], "/")
	}
	return repo, folder, revision
}

// genAIFolders returns the folders below the top that hold a model in that layout, in order.
func genAIFolders(paths []string) (folders []string) {
	for _, name := range paths {
		if folder, found := strings.CutSuffix(name, "/"+convert.GenAIFile); found {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}

// chooseFolder returns the folder for the device, or "" if the top of the repository is to be used. Of
// several, the last has the longest name, which is that of the faster "acc-level-4".
func chooseFolder(paths []string, cuda bool) string {
	if slices.Contains(paths, convert.GenAIFile) {
		return ""
	}
	patterns := []*regexp.Regexp{forCPU()}
	if cuda {
		patterns = []*regexp.Regexp{forCUDA(), forCPU()}
	}
	for _, pattern := range patterns {
		for _, folder := range slices.Backward(genAIFolders(paths)) {
			if pattern.MatchString(path.Base(folder)) {
				return folder
			}
		}
	}
	return ""
}

// isForOtherDevice reports whether the model came from a folder that chooseFolder takes only for the other device.
func (m Model) isForOtherDevice(cuda bool) bool {
	other := forCUDA
	if cuda {
		other = forCPU
	}
	return m.Manifest != nil && other().MatchString(path.Base(m.Manifest.Source.Folder))
}

// within returns the paths below a folder, relative to it.
func within(folder string, paths []string) (below []string) {
	if folder == "" {
		return paths
	}
	for _, name := range paths {
		if rest, found := strings.CutPrefix(name, folder+"/"); found {
			below = append(below, rest)
		}
	}
	return below
}

// suggestFolders adds to an error the folders below top that hold a model, if there are any.
func suggestFolders(err error, top string, paths []string) error {
	folders := genAIFolders(paths)
	if len(folders) == 0 {
		return err
	}
	for i, folder := range folders {
		folders[i] = path.Join(top, folder)
	}
	return fmt.Errorf("%w\nThese folders hold ONNX models; name one of them:\n  %s", err, strings.Join(folders, "\n  "))
}

// genAIFilesBelow looks as deep as published repositories go.
func genAIFilesBelow(dir string) (paths []string) {
	for depth := 1; depth <= 3; depth++ {
		found, _ := fs.Glob(os.DirFS(dir), strings.Repeat("*/", depth)+convert.GenAIFile) // the pattern is valid
		paths = append(paths, found...)
	}
	return paths
}
