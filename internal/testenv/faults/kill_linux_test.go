package faults

import (
	"database/sql"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/testenv"
)

// A job is one command that may be killed.
type job struct {
	args []string
	// intact checks, before anything else runs, that no earlier job's work is lost and none of this one's is torn.
	intact func()
	// done checks that the work is complete.
	done func()
}

// A span is how long a run was: by the clock, and in changes to files.
type span struct {
	time    time.Duration
	changes int
}

// runUntil runs the program, and kills it at the first of the moments that is not zero.
func (u *user) runUntil(end span, args ...string) (*run, span) {
	watcher, err := fsnotify.NewWatcher()
	must(u, err)
	defer watcher.Close()
	watch := func(root string) {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = watcher.Add(path) // it may be gone again
			}
			return nil
		})
	}
	watch(u.home)
	r, start := u.command(args...), time.Now()
	must(u, r.Start())
	var changes atomic.Int64
	go func() {
		for event := range watcher.Events {
			if changes.Add(1) == int64(end.changes) {
				_ = r.Process.Kill() // it may have ended
			} else if event.Has(fsnotify.Create) {
				watch(event.Name)
			}
		}
	}()
	if end.time > 0 {
		defer time.AfterFunc(end.time, func() { _ = r.Process.Kill() }).Stop()
	}
	_ = r.Wait() // the exit code says it
	return r, span{time.Since(start), int(changes.Load())}
}

// TestKilled counts only the kills that land. Half come after a random time, and half at a
// random one of the command's changes to files, since writing is so small a part of the time.
func TestKilled(t *testing.T) {
	for _, victim := range []struct {
		name        string
		quick, soak int
		jobs        func(*user) func(round int) job
	}{
		{"learn", 4, 40, learning},
		{"learn with vectors", 2, 10, func(u *user) func(int) job { u.withEncoder(); return learning(u) }},
		{"dismiss", 4, 50, dismissing},
		{"fix", 3, 25, func(u *user) func(int) job { return fixing(u, false) }},
		{"fix staged", 3, 25, func(u *user) func(int) job { return fixing(u, true) }},
		{"baseline", 2, 25, recording},
		{"teach", 2, 25, teaching},
		{"model pull", 4, 50, pulling},
	} {
		t.Run(victim.name, func(t *testing.T) {
			u, wanted := newUser(t), testenv.Count(victim.quick, victim.soak)
			next, whole := victim.jobs(u), span{}
			kills, writing := 0, 0
			for round := 0; kills < wanted; round++ {
				if round > 20*wanted {
					t.Fatalf("only %d kills landed in %d runs", kills, round)
				}
				var end span
				if round > 0 && kills%2 == 0 {
					end.changes = 1 + rand.N(max(whole.changes, 1))
				} else if round > 0 {
					end.time = 1 + rand.N(whole.time)
				}
				j := next(round)
				r, took := u.runUntil(end, j.args...)
				if r.code() < 0 && round > 0 {
					kills, writing = kills+1, writing+min(took.changes, 1)
					j.intact()
					if r = u.run(j.args...); !strings.Contains(r.output(), "no finding") && !strings.Contains(r.output(), "exists already") { // what was written is not made twice
						r.want(0)
					}
				} else if r.want(0); round == 0 || took.time < whole.time {
					whole = took
				}
				j.done()
				if u.wantNoLitter(); t.Failed() {
					t.Fatalf("that was round %d, ended at %+v of %+v", round, end, whole)
				}
			}
			t.Logf("%d kills, %d of them after the first write", kills, writing)
		})
	}
}

// stored returns how many threads and vectors the store has, once SQLite has found it sound.
func (u *user) stored() (threads, vectors int) {
	path := filepath.Join(u.store, "store.sqlite")
	if _, err := os.Stat(path); err != nil {
		return 0, 0
	}
	// A copy, so that it is the program which has to recover the store.
	dir := u.TempDir()
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if data, err := os.ReadFile(path + suffix); err == nil {
			u.write(filepath.Join(dir, "copy"+suffix), string(data))
		}
	}
	db, err := sql.Open("sqlite3", filepath.Join(dir, "copy"))
	must(u, err)
	defer db.Close()
	var verdict string
	var tables int
	must(u, db.QueryRow("SELECT integrity_check, (SELECT count(*) FROM sqlite_schema) FROM pragma_integrity_check").Scan(&verdict, &tables))
	if verdict != "ok" {
		u.Fatalf("the store is damaged: %s", verdict)
	} else if tables > 0 {
		must(u, db.QueryRow("SELECT count(*), (SELECT count(*) FROM vectors) FROM threads").Scan(&threads, &vectors))
	}
	return threads, vectors
}

func learning(u *user) func(int) job {
	const rows = 6
	u.write("Cart.java", class("Cart"))
	_, err := os.Stat(u.cache)
	embeds, acknowledged := err == nil, 0
	flag := map[bool]string{true: "--embed", false: "--no-embed"}[embeds]
	return func(round int) job {
		if round%4 == 0 { // so that making a store is killed too
			must(u, os.RemoveAll(u.store))
			acknowledged = 0
		}
		name := fmt.Sprint("Round", round)
		u.write("../"+name+".jsonl", history(name, rows))
		want := func(least, most int) {
			if threads, vectors := u.stored(); threads < least || threads > most || embeds && vectors < least {
				u.Errorf("the store has %d threads and %d vectors, want from %d to %d", threads, vectors, least, most)
			}
			if r := u.ok("review", "Cart.java"); least > 0 {
				r.want(0, lesson)
			}
		}
		return job{
			args:   []string{"learn", flag, "../" + name + ".jsonl"},
			intact: func() { want(acknowledged, acknowledged+rows) },
			done: func() {
				acknowledged += rows
				want(acknowledged, acknowledged)
				if indexed := u.indexed(); indexed != acknowledged {
					u.Errorf("the index has %d threads, want %d", indexed, acknowledged)
				}
			},
		}
	}
}

func dismissing(u *user) func(int) job {
	u.taught()
	acknowledged := []string{}
	return func(round int) job {
		name := fmt.Sprint("Round", round, ".java")
		code := fmt.Sprintf("class A {\n    boolean is%d(String s) {\n        return s == \"x\";\n    }\n}\n", round)
		u.write(name, code)
		args := []string{"dismiss", u.findings("--min-confidence", "0", name)[name], name}
		if round%2 == 1 {
			args = append(args, "--personal")
		}
		listed := func() {
			u.ok("dismiss", "--list").want(0, acknowledged...)
		}
		return job{args, listed, func() {
			acknowledged = append(acknowledged, name)
			if listed(); u.findings("--min-confidence", "0", name)[name] == args[1] {
				u.Errorf("the finding in %s is back", name)
			}
		}}
	}
}

func fixing(u *user, staged bool) func(int) job {
	u.taught()
	return func(round int) job {
		before := map[string]string{}
		for i := range 8 {
			name := fmt.Sprint("File", i, ".java")
			before[name] = class(fmt.Sprint("Round", round, "File", i))
			u.write(name, before[name])
		}
		args := []string{"review", "--fix", "--no-starter"}
		if staged {
			u.git("add", "--all")
			args = append(args, "--staged")
		}
		want := func(unfixed bool) {
			for name, old := range before {
				copies := []string{u.read(name)}
				if staged {
					copies = append(copies, u.git("show", ":"+name))
				}
				for _, got := range copies {
					if got != mended(old) && (!unfixed || got != old) {
						u.Errorf("%s is, on disk and staged, %q", name, copies)
					}
				}
			}
		}
		return job{args, func() { want(true) }, func() { want(false) }}
	}
}

func recording(u *user) func(int) job {
	const baseline = ".ragrev/baseline"
	acknowledged := 0
	return func(round int) job {
		u.write(fmt.Sprint("Round", round, ".java"), fmt.Sprintf("class A { boolean is%d(String s) { return s == \"x\"; } }\n", round))
		want := func(least int) {
			data, _ := os.ReadFile(u.path(baseline)) // at first there is none
			if shown := len(u.findings(".")); strings.Count(string(data), "Round")+shown != round+1 || round+1-shown < least {
				u.Errorf("%d findings show, and the baseline is:\n%s", shown, data)
			}
		}
		return job{[]string{"baseline"}, func() { want(acknowledged) }, func() { acknowledged++; want(acknowledged) }}
	}
}

// teaching writes a rule and switches a point on, in turn.
func teaching(u *user) func(int) job {
	const settings, note = ".ragrev/config.toml", "# Ours.\n"
	u.write("Cart.java", class("Cart"))
	return func(round int) job {
		rule := fmt.Sprint("round", round)
		args := []string{"teach", "Do not wait.", "--before", fmt.Sprintf("Clock.wait%d()", round), "--name", rule, "--yes"}
		if round%2 == 1 {
			u.write(settings, note)
			args = []string{"teach", "--enable", "final-field"}
		}
		want := func(isDone bool) {
			u.ok("teach", "--check")
			saved, _ := filepath.Glob(u.path(".ragrev/rules/round*")) // the pattern is valid
			if least := (round + 1) / 2; len(saved) < least || isDone && len(saved) != round/2+1 {
				u.Errorf("the rules are %q", saved)
			}
			if round%2 == 0 {
				return
			}
			got := u.read(settings)
			if isWhole := strings.Contains(got, note) && strings.Contains(got, `["final-field"]`); !isWhole && (isDone || got != note) {
				u.Errorf("the settings are %q", got)
			}
		}
		return job{args, func() { want(false) }, func() { want(true) }}
	}
}

// installed returns the commit of the tiny generator, once all of its files are found right, or "" if there is none.
func (u *user) installed() string {
	model, ok, err := model.Cache{Dir: u.cache}.Lookup("tiny")
	if must(u, err); !ok {
		return ""
	}
	must(u, model.Verify())
	return model.Manifest.Source.Revision
}

func pulling(u *user) func(int) job {
	publish, acknowledged := u.withHub(), ""
	return func(round int) job {
		if round%4 == 0 { // the others are updates
			must(u, os.RemoveAll(u.cache))
			acknowledged = ""
		}
		commit := publish(uint64(round))
		want := func() {
			if got := u.installed(); got != commit && got != acknowledged {
				u.Errorf("the model is %q, want %q or %q", got, acknowledged, commit)
			}
		}
		return job{[]string{"model", "pull", "acme/tiny"}, want, func() { acknowledged = commit; want() }}
	}
}

// TestKilledAsAModelIsReplaced aims at a moment that is too short for chance to find.
func TestKilledAsAModelIsReplaced(t *testing.T) {
	u := newUser(t)
	publish := u.withHub()
	u.ok("model", "pull", "acme/tiny")
	old := u.installed()
	publish(1)
	u.adjust = under(t, "strace", "-f", "-o", os.DevNull, "-P", filepath.Join(u.cache, "staging", "new"), "-e", "inject=/^rename:signal=KILL")
	if r := u.run("model", "pull", "acme/tiny"); r.code() == 0 || r.code() == 2 || u.installed() != old {
		t.Errorf("after %v the model is %q, want %q; it said:\n%s", r.ProcessState, u.installed(), old, r.output())
	}
}

// indexed returns how many threads the index has. It does not build one.
func (u *user) indexed() int {
	s, err := store.Open(u.Context(), u.store)
	must(u, err)
	defer s.Close()
	x, err := index.Open(s)
	must(u, err)
	defer x.Close()
	return x.Threads
}
