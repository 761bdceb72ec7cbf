package rules

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// maxRules is how many files of Dir are read.
const maxRules = 1000

// Sources returns the paths of which one changes whenever a rule does.
func Sources(c config.Checkout) []string {
	names := []string{Dir}
	if c.CheckFolder(Dir) == nil {
		entries, _ := os.ReadDir(c.Path(Dir)) // Load says what is wrong
		for _, entry := range entries[:min(len(entries), 2*maxRules)] {
			names = append(names, path.Join(Dir, entry.Name()))
		}
	}
	return c.Sources(names...)
}

// Load returns the sound rules of a checkout, in order of name, and what is wrong with each of the others.
// It follows no link, since a fault quotes its line and a checkout is untrusted.
func Load(c config.Checkout) (sound []*Rule, faults []error) {
	names, err := c.List(Dir)
	if err != nil {
		return nil, []error{err}
	}
	// Notes for people, and what editors leave beside a file, are no rules.
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.ContainsAny(name[:1], ".#") || slices.Contains([]string{".md", ".orig", ".bak"}, path.Ext(name)) || strings.HasSuffix(name, "~")
	})
	if len(names) > maxRules {
		names, faults = names[:maxRules], []error{fmt.Errorf("%s is past the limit of 1,000 rules; those from %s on are left out", Dir, names[maxRules])}
	}
	for _, name := range names {
		if r, err := load(c, name); err != nil {
			faults = append(faults, err)
		} else {
			sound = append(sound, r)
		}
	}
	return sound, faults
}

func load(c config.Checkout, name string) (*Rule, error) {
	file := path.Join(Dir, name)
	switch info, err := os.Lstat(c.Path(file)); {
	case text.OneLine(name, len(name)+1) != name:
		return nil, fmt.Errorf("%q has a name that cannot be shown; rename it", file)
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a link or a folder, and is not read; a rule is a plain file", file)
	case path.Ext(name) != Extension:
		return nil, fmt.Errorf("%s is not read; the name of a rule ends in %s", file, Extension)
	case err == nil && info.Size() > 2*maxFile: // as UTF-16
		return nil, fmt.Errorf("%s is past the limit of 64 KiB", file)
	}
	content, err := c.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return Parse(strings.TrimSuffix(name, Extension), content)
}

var (
	plainName = lazy.Regexp(`^[a-z0-9][a-z0-9-]{0,63}$`)
	// deviceName cannot be checked out on Windows, whatever its extension.
	deviceName = lazy.Regexp(`^(con|prn|aux|nul|com\d|lpt\d)$`)
	nameWord   = lazy.Regexp(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)
	// firstClause is what a sentence asks for, without its reason.
	firstClause = lazy.Regexp(`^.*?(?:[,:;.] |$)`)
)

// CheckName says why a new rule cannot have a name.
func CheckName(c config.Checkout, name string) error {
	if !plainName().MatchString(name) || deviceName().MatchString(name) {
		return fmt.Errorf("%q cannot name a rule; use up to 64 lower-case letters, digits and hyphens", name)
	} else if isTaken(c, name) {
		return fmt.Errorf("%s exists already; edit it, or choose another name", path.Join(Dir, name+Extension))
	}
	return nil
}

func isTaken(c config.Checkout, name string) bool {
	names, _ := c.List(Dir) // Save says what is wrong
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name+Extension) })
}

// NameFor makes a name that no rule has from the first words of a sentence.
func NameFor(c config.Checkout, sentence string) string {
	words := nameWord().FindAllString(firstClause().FindString(strings.ReplaceAll(text.OneLine(sentence, 200), "'", "")), 6)
	stem := strings.ToLower(strings.Join(words, "-"))
	if stem = strings.TrimRight(stem[:min(len(stem), 48)], "-"); stem == "" || deviceName().MatchString(stem) {
		stem = "rule"
	}
	name := stem
	for n := 2; isTaken(c, name); n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	return name
}

// Save writes a new rule's file. It replaces none.
func Save(c config.Checkout, r *Rule) error {
	if err := CheckName(c, r.Name); err != nil {
		return err
	}
	if err := c.CheckFolder(Dir); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Path(Dir), 0o755); err != nil {
		return err
	}
	safefile.RemoveLeftovers(c.Path(r.File()))
	return safefile.Write(c.Path(r.File()), []byte(r.String()), 0o644)
}
