package main

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/file"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// noise is an encoder whose vectors are random, and the same for the same text.
type noise int

func (n noise) ID() string { return "noise" }
func (n noise) Dim() int   { return int(n) }

func (n noise) Embed(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(text)) // a hash never fails
		random, vector := rand.NewPCG(hash.Sum64(), 0), make([]float32, n)
		for i := range vector {
			vector[i] = (float32(random.Uint64()&2) - 1) / float32(math.Sqrt(float64(n)))
		}
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

// stages says when each task starts.
type stages struct{ progress.Reporter }

func (s stages) Start(title string, total int64, unit progress.Unit) progress.Task {
	fmt.Fprintf(os.Stderr, "%6.1f s of CPU, peak %s: %s\n", cpuTime().Seconds(), peakMemory(), title)
	return s.Reporter.Start(title, total, unit)
}

func measureLearning(work string) ([]figure, error) {
	start, store := time.Now(), filepath.Join(work, storeName)
	own := watchOwnMemory()
	history, err := file.Open(filepath.Join(work, historyName), file.Options{})
	if err != nil {
		return nil, err
	}
	summary, err := learn.Run(context.Background(), []source.Source{history}, learn.Options{Store: store, Embedder: noise(*dim), Reporter: stages{progress.Discard}})
	if err != nil {
		return nil, err
	}
	return []figure{
		{"Threads", humanize.Comma(int64(summary.Threads))},
		{"Learn: CPU time", fmt.Sprintf("%.0f s", cpuTime().Seconds())},
		{"Learn: elapsed", fmt.Sprintf("%.0f s", time.Since(start).Seconds())},
		{"Learn: peak memory", peakMemory()},
		{"Learn: peak memory without mapped files", own()},
		{"Store and index on disk", sizeOf(store)},
		{"Index alone", sizeOf(filepath.Join(store, "index"))},
	}, nil
}

func measureReviewing(work string) (figures []figure, err error) {
	ctx, store := context.Background(), filepath.Join(work, storeName)
	paths, _ := filepath.Glob(filepath.Join(work, filesName, "*")) // the pattern is sound
	var docs []*review.Document
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		doc, err := review.NewDocument(filepath.Base(path), string(data))
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}

	before, start := number("io", "rchar"), time.Now()
	engine, err := review.Open(ctx, review.Options{Store: store, Root: work})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	figures = append(figures,
		figure{"Start-up: elapsed", milliseconds(time.Since(start))},
		figure{"Start-up: bytes read or mapped in", humanize.Bytes(number("io", "rchar") - before + mapped(store))})

	findings, began := 0, cpuTime()
	for _, doc := range docs {
		found, err := engine.Check(ctx, doc, review.Scope{Named: true})
		if err != nil {
			return nil, err
		}
		findings += len(found)
	}
	figures = append(figures, figure{"Review of a file: CPU time", milliseconds((cpuTime() - began) / time.Duration(len(docs)))})

	methods, precedents, began := 0, 0, cpuTime()
	for _, doc := range docs {
		for _, m := range doc.File.Members {
			if !m.IsMethod() {
				continue
			}
			start := time.Now()
			found, err := engine.Precedents(ctx, doc, m)
			if err != nil {
				return nil, err
			}
			if methods, precedents = methods+1, precedents+len(found); methods == 1 {
				figures = append(figures, figure{"First search: elapsed", milliseconds(time.Since(start))})
			}
		}
	}
	if findings == 0 || precedents == 0 {
		return nil, fmt.Errorf("the reviews gave %d findings and %d precedents, so they measure nothing", findings, precedents)
	}
	fmt.Fprintf(os.Stderr, "%d findings in %d files, %d precedents for %d methods\n", findings, len(docs), precedents, methods)
	return append(figures, figure{"Precedents of a method: CPU time", milliseconds((cpuTime() - began) / time.Duration(methods))}), nil
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func proc(name string) string {
	data, err := os.ReadFile("/proc/self/" + name)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func numberIn(text, key string) uint64 {
	n, _ := strconv.ParseUint(regexp.MustCompile(key + `:\s*(\d+)`).FindStringSubmatch(text)[1], 10, 64)
	return n
}

func number(name, key string) uint64 { return numberIn(proc(name), key) }

func peakMemory() string { return humanize.Bytes(number("status", "VmHWM") << 10) }

// watchOwnMemory samples the memory that the system could not take back, until the peak is asked for.
func watchOwnMemory() (peak func() string) {
	result := make(chan uint64)
	go func() {
		for most := uint64(0); ; {
			select {
			case <-time.After(100 * time.Millisecond):
				most = max(most, number("status", "RssAnon")<<10)
			case result <- most:
				return
			}
		}
	}()
	return func() string { return humanize.Bytes(<-result) }
}

// mapped returns how much of the files in a folder has been touched through mappings.
func mapped(dir string) (total uint64) {
	for _, mapping := range strings.Split(proc("smaps"), dir)[1:] {
		total += numberIn(mapping, "Rss") << 10
	}
	return total
}

// cpuTime returns how long this process has run, to the kernel's hundredth of a second.
func cpuTime() (total time.Duration) {
	stat := proc("stat")
	for _, field := range strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])[11:13] {
		ticks, _ := strconv.Atoi(field)
		total += time.Duration(ticks) * 10 * time.Millisecond
	}
	return total
}
