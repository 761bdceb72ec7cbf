package faults

import (
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// as returns the attributes that give a process another user ID, in a namespace of its own. Its files stay its own.
func as(id int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Setpgid:     true,
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
}

// smallDisk returns a file system of 4 MiB, or "" once the test has run in another process that may mount one.
func smallDisk(t *testing.T) string {
	if os.Getenv(programVariable) == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.SysProcAttr = append(os.Environ(), programVariable+"="+program), as(0)
		cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
		out, err := cmd.CombinedOutput()
		if t.Logf("%s", out); err != nil {
			t.Fatalf("in a user namespace: %v", err)
		}
		return ""
	}
	dir := t.TempDir()
	must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4m"))
	t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

// fill takes all of the disk but some bytes, until the call that it returns.
func (u *user) fill(spare int64) (free func()) {
	path := u.path("../ballast")
	if err := os.WriteFile(path, make([]byte, 4<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
		u.Fatalf("the disk did not fill: %v", err)
	}
	info, err := os.Stat(path)
	must(u, err)
	must(u, os.Truncate(path, info.Size()-spare))
	return func() { must(u, os.Remove(path)) }
}

// A writer is a command that writes, and what must be so whether or not it could.
type writer struct {
	args  []string
	check func(succeeded bool)
}

// writers returns each such command, for a user who has been taught.
func (u *user) writers() map[string]writer {
	publish := u.withHub()
	u.ok("model", "pull", "acme/tiny")
	oldModel, newModel := u.installed(), publish(1)
	u.write("../second.jsonl", history("Second", 20))
	u.write("Shop.java", class("Shop"))
	u.write("Till.java", class("Till"))
	u.ok("export", "../old.ragrev")
	oldExport := u.read("../old.ragrev")
	either := func(succeeded bool, got, old, fresh any) {
		u.Helper()
		if got != map[bool]any{false: old, true: fresh}[succeeded] {
			u.Fatalf("got %v; it was %v, and success (%t) makes it %v", got, old, succeeded, fresh)
		}
	}
	return map[string]writer{
		"learn": {[]string{"learn", "../second.jsonl"}, func(succeeded bool) {
			if threads, _ := u.stored(); threads < 6 || succeeded && threads != 26 {
				u.Fatalf("the store has %d threads", threads)
			}
		}},
		"dismiss": {[]string{"dismiss", u.findings("Shop.java")["Shop.java"], "Shop.java"}, func(succeeded bool) {
			either(succeeded, strings.Contains(u.ok("dismiss", "--list").output(), "Shop.java"), false, true)
		}},
		"fix": {[]string{"review", "--fix", "Till.java"}, func(succeeded bool) {
			either(succeeded, u.read("Till.java"), class("Till"), mended(class("Till")))
		}},
		"export": {[]string{"export", "--anonymise", "../old.ragrev"}, func(succeeded bool) {
			either(succeeded, u.read("../old.ragrev") == oldExport, true, false)
		}},
		"model pull": {[]string{"model", "pull", "acme/tiny"}, func(succeeded bool) { either(succeeded, u.installed(), oldModel, newModel) }},
	}
}

// refuses runs a writer that cannot write, and then a review, which needs no room.
func (u *user) refuses(w writer, r *run, cause string) {
	u.Helper()
	if out := r.want(2).output(); !regexp.MustCompile(cause).MatchString(out) || strings.Contains(out, "move it away") {
		u.Fatalf("%q gives another cause than %q: %s", w.args, cause, out)
	}
	w.check(false)
	u.ok("review", "Cart.java", "--line", "2").want(0, lesson)
}

// TestFullDisk gives each writer more and more room, so that it fails at each stage in turn.
func TestFullDisk(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	u := newUserIn(t, disk).taught()
	for name, w := range u.writers() {
		step := map[bool]int64{true: 16 << 10, false: 4 << 10}[name == "learn" || name == "model pull"]
		for spare := int64(0); ; spare += step {
			free := u.fill(spare)
			r := u.run(w.args...)
			if r.code() == 0 && spare > 0 {
				free()
				t.Logf("%s: refused %d times", name, spare/step)
				break
			}
			u.refuses(w, r, "no space left on device|disk is full")
			u.wantNoLitter()
			free()
		}
		w.check(true)
	}
}

func TestReadOnlyFolders(t *testing.T) {
	u := newUser(t).taught()
	if os.Getuid() == 0 { // whom no permission stops
		u.adjust = func(cmd *exec.Cmd) { cmd.SysProcAttr = as(1000) }
	}
	writers := u.writers()
	permit := func(bit fs.FileMode) {
		must(t, filepath.Walk(u.home, func(path string, info fs.FileInfo, err error) error {
			if err != nil || strings.HasSuffix(path, ".java") { // a read-only one is left alone for that reason
				return err
			}
			return os.Chmod(path, info.Mode()&^0o222|bit)
		}))
	}
	before := u.files("..")
	permit(0)
	defer permit(0o200)
	for _, w := range writers {
		u.refuses(w, u.run(w.args...), "permission denied|readonly database")
	}
	if !maps.Equal(before, u.files("..")) {
		t.Error("a file was changed")
	}
	permit(0o200)
	for _, w := range writers {
		u.ok(w.args...)
		w.check(true)
	}
}

var damages = map[string]func(string) string{
	"emptied": func(string) string { return "" },
	"halved":  func(data string) string { return data[:len(data)/2] },
	"zeroed":  func(data string) string { return strings.Repeat("\x00", len(data)) },
}

func TestDamagedIndex(t *testing.T) {
	u := newUser(t)
	u.withEncoder()
	u.taught()
	// A precedent that only repeats the lesson is not shown, so one thread is on this very field.
	onCart := strings.NewReplacer("OtherNo0", "Cart", "This field is never reassigned, so make it final.", "Would a set suit these better than a list?")
	u.write("../other.jsonl", onCart.Replace(history("Other", 1)))
	u.ok("learn", "--embed", "../other.jsonl")
	sound, memory := u.files(u.store), filepath.Join(u.store, "store.sqlite")
	must(t, os.RemoveAll(u.cache)) // the vectors are in the store, and loading the encoder takes long
	review := []string{"review", "Cart.java", "--line", "2", "--format", "json"}
	want, cases := u.ok(review...).want(0, lesson, `"precedent"`).stdout.String(), 0
	for path := range sound {
		for how, damage := range damages {
			if path == memory || sound[path] == "" {
				continue
			}
			cases++
			must(t, os.RemoveAll(u.store))
			for path, data := range sound {
				u.write(path, data)
			}
			u.write(path, damage(sound[path]))
			if how == "zeroed" { // which only reading all of it shows, and a review does not
				if r := u.run(review...); r.code() != 0 {
					r.want(2, "ragrev-lsp learn")
				}
				if u.read(memory) != sound[memory] {
					t.Errorf("with %s %s, a review wrote to the store", path, how)
				}
				u.ok("learn", "../first.jsonl")
			}
			if got := u.ok(review...).stdout.String(); got != want {
				t.Errorf("with %s %s, a review gives\n%s\nwant\n%s", path, how, got, want)
			}
			if data, err := os.ReadFile(path); err == nil && string(data) == damage(sound[path]) {
				t.Errorf("%s is still %s", path, how)
			}
			if how != "zeroed" && u.read(memory) != sound[memory] {
				t.Errorf("with %s %s, the store was written to", path, how)
			}
			u.wantNoLitter()
		}
	}
	if t.Logf("%d damaged files", cases); cases < 6*len(damages) {
		t.Errorf("only %d files were damaged", cases)
	}
}

func TestDamagedModel(t *testing.T) {
	u := newUser(t).taught()
	u.withHub()
	u.withRuntime()
	u.write("../config/config.toml", u.read("../config/config.toml")+"generator = 'tiny'\n")
	pull, draft := []string{"model", "pull", "acme/tiny"}, []string{"review", "Cart.java", "--line", "2", "--draft"}
	u.ok(pull...)
	sound := u.files("../cache/models")
	for path, data := range sound {
		u.write(path, damages["halved"](data))
		u.ok(draft...).want(0, lesson, "no draft", filepath.Base(path), "ragrev-lsp model")
		if u.ok(pull...); u.read(path) != data {
			t.Errorf("%s was not repaired", path)
		}
	}
	t.Logf("%d damaged files", len(sound))
}

func TestAStoreThatCannotBeUsedIsNeverWritten(t *testing.T) {
	newer := func(u *user, path string) {
		db, err := sql.Open("sqlite3", path)
		must(u, err)
		_, err = db.Exec("PRAGMA user_version = 99")
		must(u, errors.Join(err, db.Close()))
	}
	damaged := func(how string) func(*user, string) {
		return func(u *user, path string) { u.write(path, damages[how](u.read(path))) }
	}
	for name, c := range map[string]struct {
		change func(*user, string)
		remedy string
	}{"newer": {newer, "upgrade"}, "halved": {damaged("halved"), "move it away"}, "zeroed": {damaged("zeroed"), "move it away"}} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t).taught()
			path := filepath.Join(u.store, "store.sqlite")
			c.change(u, path)
			before := u.files(u.store)
			for _, command := range []string{"learn ../first.jsonl", "review Cart.java", "lessons", "export ../out.ragrev", "forget source first.jsonl", "baseline"} {
				if u.run(strings.Fields(command)...).want(2, path, c.remedy); !maps.Equal(before, u.files(u.store)) {
					t.Fatalf("%s changed the store", command)
				}
			}
		})
	}
}
