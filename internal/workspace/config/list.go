package config

import (
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
)

// MakeTeamDir creates the checkout's TeamDir. It refuses a link, through which a checkout could redirect a write.
func (c Checkout) MakeTeamDir() error {
	if err := c.CheckFolder(TeamDir); err != nil {
		return err
	}
	return os.MkdirAll(c.Path(TeamDir), 0o755)
}

// MergeByUnion has git keep both sides' lines of a file in TeamDir, so that two branches never conflict in it.
func (c Checkout) MergeByUnion(name string) error {
	const attributes = TeamDir + "/.gitattributes"
	rule := path.Base(name) + " merge=union"
	old, err := c.ReadFile(attributes)
	if err != nil || strings.Contains(old, rule) {
		return err
	}
	safefile.RemoveLeftovers(c.Path(attributes))
	return safefile.Write(c.Path(attributes), []byte(rule+"\n"+old), 0o644)
}

// CommitAdvice ends a sentence that tells the user to commit TeamDir.
func (c Checkout) CommitAdvice() string {
	if c.Repo != nil && c.Repo.MayBeSparse() {
		return ", after `git add --sparse " + TeamDir + "`"
	}
	return ""
}

// A Header is the comment line that gives the format of a list.
type Header struct {
	Of      string
	Version int
}

func (h Header) prefix() string { return "# ragrev " + h.Of + ", format " }

func (h Header) String() string { return h.prefix() + strconv.Itoa(h.Version) }

// Check returns an error if line, which has this number, is a header of another format.
func (h Header) Check(line string, number int) error {
	format, isHeader := strings.CutPrefix(line, h.prefix())
	if !isHeader || line == h.String() {
		return nil
	}
	if n, err := strconv.Atoi(format); err == nil && n > h.Version {
		return fmt.Errorf("written by a newer ragrev-lsp (format %d; this one reads up to %d); upgrade to use it", n, h.Version)
	}
	return fmt.Errorf("line %d names no known format; write it as %q", number, h)
}
