package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

var (
	enableList  = lazy.Regexp(`(?m)^[ \t]*["']?enable["']?[ \t]*=[ \t]*\[`)
	versionLine = lazy.Regexp(`(?m)^[ \t]*version[ \t]*=.*\n`)
)

// Enable adds an ID to the setting enable, and leaves the rest of the file as it was written. It reports whether the ID is new there.
func Enable(c Checkout, id string) (isNew bool, _ error) {
	if err := c.CheckFolder(TeamDir); err != nil {
		return false, err
	}
	if info, err := os.Lstat(c.Path(TeamFile)); err == nil && !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s is a link or a folder; make it a plain file", TeamFile)
	}
	team, err := LoadTeam(c)
	if err != nil || slices.Contains(team.Enable, id) {
		return false, err
	}
	data, err := c.readFromDisk(TeamFile)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = c.readFromGit(TeamFile)
	}
	if err != nil {
		return false, err
	}
	content, encoding, err := text.Decode(data)
	if err != nil {
		return false, err
	}
	content = withEnabled(content, id, len(team.Enable) > 0)
	var written struct{ Enable []string }
	_, err = toml.Decode(content, &written)
	data, ok := encoding.Encode(content)
	if err != nil || !ok || len(written.Enable) != len(team.Enable)+1 {
		return false, fmt.Errorf("%s is written in a way that cannot be edited safely; add %q to enable by hand", TeamFile, id)
	}
	if err := c.MakeTeamDir(); err != nil {
		return false, err
	}
	safefile.RemoveLeftovers(c.Path(TeamFile))
	return true, safefile.Write(c.Path(TeamFile), data, 0o644)
}

func withEnabled(content, id string, hasOthers bool) string {
	item, newline := strconv.Quote(id), "\n"
	if strings.Contains(content, "\r\n") {
		newline = "\r\n"
	}
	if list := enableList().FindStringIndex(content); list != nil {
		if hasOthers {
			item += ", "
		}
		return content[:list[1]] + item + content[list[1]:]
	}
	if content == "" {
		content = fmt.Sprintf("version = %d\n", teamVersion)
	}
	at := 0 // which is above any table
	if line := versionLine().FindStringIndex(content); line != nil {
		at = line[1]
	}
	return content[:at] + "enable = [" + item + "]" + newline + content[at:]
}
