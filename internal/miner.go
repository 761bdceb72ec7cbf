// Package internal identifies the code that turns threads into lessons, so that
// a program with another miner learns them again, and likewise the code that
// indexes a project. The groups of packages are below it.
package internal

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

//go:embed base/diff/*.go base/lazy/*.go base/text/*.go history/thread/*.go java/decl/*.go java/facts/*.go java/grammar/*.go java/grammar/grammar.js java/jdk/*.go java/jdk/*.txt java/lex/*.go java/stub/*.go java/syntax/*.go java/types/*.go java/verify/*.go
//go:embed memory/precedent/*.go
//go:embed lesson/*.go lesson/mine/*.go lesson/pattern/*.go lesson/rank/*.go lesson/rank/weights.json lesson/starter/lessons.json lesson/starter/catalogue.json
var minerSource embed.FS

// MinerDigest is the same for two programs if their miners have the same source, whatever line ends it was checked out with.
var MinerDigest = sync.OnceValue(func() string { return digestOf(minerSource, "") })

func digestOf(source embed.FS, version string) string {
	digest := sha256.New()
	digest.Write([]byte(version))
	// Embedded files are always there to be read.
	_ = fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasSuffix(path, "_test.go") {
			content, _ := source.ReadFile(path)
			digest.Write([]byte(strings.ReplaceAll(string(content), "\r", "")))
		}
		return nil
	})
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}
