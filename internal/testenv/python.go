package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gofrs/flock"

	"github.com/ragrev/ragrev-lsp/training"
)

var (
	lockedTorch = regexp.MustCompile(`(?m)^torch==(\S+)`)
	// torchEntries matches PyPI's build of torch in the lock, and the CUDA libraries that only it needs.
	torchEntries = regexp.MustCompile(`(?m)^(torch|triton|nvidia-\S+|cuda-\S+)==.*\n( +--hash.*\n)*`)
)

// Python returns an interpreter with the locked training libraries, or else
// RAGREV_TEST_PYTHON. Its torch is conda-forge's build for the CPU, which
// installs in a tenth of the time that PyPI's takes.
func Python(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("RAGREV_TEST_PYTHON"); path != "" {
		return path
	}
	root := cache(t).Dir
	dir := filepath.Join(root, "conda")
	python, stamp := filepath.Join(dir, "bin", "python"), filepath.Join(dir, "requirements.sha256")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("install Python for tests: %v; or set RAGREV_TEST_PYTHON", err)
		}
	}
	run := func(program string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Env = startEnv
		if output, err := cmd.CombinedOutput(); err != nil {
			must(fmt.Errorf("%s: %w\n%s", program, err, output))
		}
	}
	must(os.MkdirAll(root, 0o755))
	lock := flock.New(dir + ".lock")
	must(lock.Lock())
	defer func() { _ = lock.Unlock() }()

	want := fmt.Sprintf("%x", sha256.Sum256([]byte(training.Requirements)))
	if have, _ := os.ReadFile(stamp); string(have) == want {
		return python
	}
	conda, err := "", error(nil)
	for _, name := range []string{"conda", "mamba", "micromamba"} {
		if path, missing := exec.LookPath(name); missing == nil || conda == "" {
			conda, err = path, missing
		}
	}
	must(err)
	must(os.RemoveAll(dir))
	run(conda, "create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge",
		"python=3.13", "pip", "pytorch-cpu="+lockedTorch.FindStringSubmatch(training.Requirements)[1])
	list := filepath.Join(dir, "requirements.txt")
	must(os.WriteFile(list, []byte(torchEntries.ReplaceAllString(training.Requirements, "")), 0o644))
	run(python, "-I", "-m", "pip", "install", "--quiet", "--no-compile", "--require-hashes", "--no-deps", "--only-binary=:all:", "--requirement", list)
	must(os.WriteFile(stamp, []byte(want), 0o644))
	return python
}

// startEnv is the environment before any test has changed it.
var startEnv = os.Environ()
