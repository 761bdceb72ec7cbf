package lsp

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	benchStore = flag.String("store", "", "the memory for the benchmark, instead of a small one")
	benchFile  = flag.String("file", "", "the Java file for the benchmark, instead of 2,000 generated lines")
)

// BenchmarkEditingWhileDrafting times the real program while a real model drafts. The cases without one are in scripts/bench/editing.py.
func BenchmarkEditingWhileDrafting(t *testing.B) {
	source := "class Large {\n"
	for i := range 400 {
		source += fmt.Sprintf("    int twice%d(int n) {\n        return 2 * n + %d;\n    }\n\n\n", i, i)
	}
	source += "}\n"
	if *benchFile != "" {
		data, err := os.ReadFile(*benchFile)
		must(t, err)
		source = string(data)
	}
	// A finding that is always there makes the server publish every version.
	old := source
	source += `class Typed {
    private List<String> names = new ArrayList<>();

    boolean is(String s) {
        int n = 0;
        if (n > 0)
            return false;
        return s == "x";
    }
}
`

	repo := taughtRepo(t)
	repo.commit("Large.java", old)
	withModels(t)
	program(t)
	launched := time.Now()
	b := start(repo, setup{process: []string{"--store", *benchStore}, settings: onRequest}).open("Large.java", source)
	published := func() bool {
		last := b.lastPublication()
		return last.Version != nil && *last.Version == b.version
	}
	b.until("the first diagnostics", published)
	first := time.Since(launched)
	if len(b.lastPublication().Diagnostics) == 0 {
		t.Fatal("this memory has no finding for the class that is typed in")
	}
	for refreshes := -1; refreshes != b.count("workspace/codeLens/refresh"); b.settle() {
		refreshes = b.count("workspace/codeLens/refresh")
		b.lenses()
	}
	lenses := time.Since(launched)

	var waits []time.Duration
	for t.Loop() {
		if !ask[statusResult](b.editor, methodStatus, b.id()).Busy {
			at := len(source) / 4
			at += strings.Index(b.text[at:], "return ")
			b.send(b.splice(at, at, " ")) // or the last draft would serve
			b.begin(commandReviewMethod, object{"uri": b.uri, "position": b.position(at)})
		}
		change := b.splice(b.index("int n = 0"), b.index("int n = 0"), " ")
		typed := time.Now()
		b.send(change)
		b.until("diagnostics", published)
		waits = append(waits, time.Since(typed)-newServer(Options{}).pace.edit)
		b.lenses()
	}
	slices.Sort(waits)
	t.ReportMetric(0, "ns/op")
	t.ReportMetric(first.Seconds()*1000, "ms-first-diagnostics")
	t.ReportMetric(lenses.Seconds()*1000, "ms-all-lenses")
	t.ReportMetric(waits[len(waits)/2].Seconds()*1000, "ms-edit-p50")
	t.ReportMetric(waits[len(waits)*95/100].Seconds()*1000, "ms-edit-p95")
	t.ReportMetric(peakMegabytes(t, b.process.Process.Pid), "MB-peak")
}

func (e *editor) lastPublication() (last publication) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, event := range slices.Backward(e.events) {
		if event.method == "textDocument/publishDiagnostics" {
			must(e.t, json.Unmarshal(event.params, &last))
			break
		}
	}
	return last
}

func peakMegabytes(t testing.TB, id int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	must(t, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	must(t, err)
	return kibibytes * 1024 / 1e6
}
