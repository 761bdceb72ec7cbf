// Command project measures the project index on a repository that holds the JDK's
// sources twice, under other packages, and prints the table in docs/measurements.md. It runs on Linux.
//
//	project SRC.ZIP
//	project write SRC.ZIP FOLDER	only makes that repository
//
// Each row is a process of its own: this program again, with a step and the repository.
package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// edited is the file that is saved, and that asks.
const edited = "one/java.base/java/util/ArrayList.java"

func main() {
	err := errors.New("unknown arguments; see the comment in main_linux.go")
	switch args := os.Args[1:]; len(args) {
	case 1:
		err = compare(args[0])
	case 2:
		err = step(context.Background(), args[0], args[1])
	case 3:
		if args[0] == "write" {
			err = writeRepository(args[1], args[2])
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "project:", err)
		os.Exit(2)
	}
}

func compare(archive string) (err error) {
	root, err := os.MkdirTemp("", "ragrev-project-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	if err := writeRepository(archive, root); err != nil {
		return err
	}
	fmt.Println("| Work | Files read | Elapsed | CPU time | Added memory |\n|---|--:|--:|--:|--:|")
	for _, name := range []string{"Only parsing", "First index", "A start", "A start", "A start", "A save"} {
		cmd := exec.Command(os.Args[0], name, root)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	packs, _ := filepath.Glob(filepath.Join(root, ".git", "ragrev-project", "*")) // the pattern is sound
	var size int64
	for _, pack := range packs {
		if info, err := os.Stat(pack); err == nil {
			size += info.Size()
		}
	}
	_, err = fmt.Printf("\nThe cache takes %s.\n", humanize.Bytes(uint64(size)))
	return err
}

func writeRepository(archive, root string) error {
	sources, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer sources.Close()
	for _, entry := range sources.File {
		if !strings.HasSuffix(entry.Name, ".java") || !filepath.IsLocal(entry.Name) {
			continue
		}
		data, err := fs.ReadFile(sources, entry.Name)
		if err != nil {
			return err
		}
		for _, prefix := range []string{"one", "two"} {
			moved := strings.NewReplacer("\npackage ", "\npackage "+prefix+".", "\nimport static ", "\nimport static "+prefix+".", "\nimport ", "\nimport "+prefix+".")
			path := filepath.Join(root, prefix, entry.Name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(moved.Replace(string(data))), 0o644)); err != nil {
				return err
			}
		}
	}
	for _, args := range [][]string{{"init", "--quiet"}, {"-c", "core.looseCompression=1", "add", "."}} {
		if out, err := exec.Command("git", append([]string{"-C", root}, args...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %v: %w: %s", args, err, out)
		}
	}
	return nil
}

func step(ctx context.Context, name, root string) error {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return err
	}
	x := project.New(root, repo)
	defer x.Close()
	work := func() (int, error) { return readAndAsk(ctx, x) }
	switch name {
	case "Only parsing":
		work = func() (int, error) { return parseAll(ctx, repo) }
	case "A save":
		if _, err := work(); err != nil {
			return err
		}
		source, _ := x.World("").Source(edited)
		if err := os.WriteFile(filepath.Join(root, edited), []byte(source+"class Added {}\n"), 0o644); err != nil {
			return err
		}
	}
	memory, cpu, start := peakMemory(), cpuTime(), time.Now()
	reads, err := work()
	if err == nil {
		_, err = fmt.Printf("| %s | %s | %.2f s | %.2f s | %s |\n",
			name, humanize.Comma(int64(reads)), time.Since(start).Seconds(), (cpuTime() - cpu).Seconds(), humanize.Bytes(peakMemory()-memory))
	}
	return err
}

// readAndAsk returns how many files were read.
func readAndAsk(ctx context.Context, x *project.Index) (int, error) {
	before := x.Reads()
	if err := x.Read(ctx, project.Tree{}, progress.Discard); err != nil {
		return 0, err
	}
	world := x.World(edited)
	if users, isKnown := world.Users("ensureCapacity"); !isKnown || len(users) == 0 || world.Class("two.java.util.Map.Entry") == nil {
		return 0, errors.New("the index lacks what the JDK has")
	}
	return x.Reads() - before, nil
}

func parseAll(ctx context.Context, repo *git.Repo) (int, error) {
	files, err := repo.ListIndex(ctx, "*.java")
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		workers.Go(func() error {
			data, err := os.ReadFile(filepath.Join(repo.Root, file.Path))
			_, _ = javaparse.Parse(string(data)) // a file past a limit costs the index as little
			return err
		})
	}
	return len(files), errors.Join(err, workers.Wait())
}

// cpuTime includes git's.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for another who
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

func peakMemory() uint64 {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		panic(err)
	}
	kibibytes, _ := strconv.ParseUint(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 10, 64)
	return kibibytes << 10
}
