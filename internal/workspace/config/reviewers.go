package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

const (
	// ReviewersFile is the path in a checkout of the names that a team gives to Gerrit's account numbers.
	ReviewersFile = TeamDir + "/reviewers.toml"
	// MaxReviewerName is the longest name, in characters.
	MaxReviewerName = 100

	reviewersVersion = 1
)

var accountNumber = lazy.Regexp(`^[1-9][0-9]*$`)

// LoadReviewers returns the names in ReviewersFile, by account number.
func LoadReviewers(c Checkout) (map[string]string, error) {
	content, err := c.ReadFile(ReviewersFile)
	if err != nil {
		return nil, err
	}
	names, err := parseReviewers(content)
	if err != nil {
		return nil, cmp.Or(Conflict(ReviewersFile, content), fmt.Errorf("%s: %w", ReviewersFile, err))
	}
	return names, nil
}

func parseReviewers(content string) (map[string]string, error) {
	if len(content) > maxSettings || nesting(content) > maxNesting {
		return nil, fmt.Errorf("it is past the limit of 1 MiB, or of %d levels of nesting", maxNesting)
	}
	var table map[string]any
	if _, err := toml.Decode(content, &table); err != nil {
		return nil, err
	}
	if version, ok := table["version"]; ok {
		if err := checkVersion(version, reviewersVersion); err != nil {
			return nil, err
		}
		delete(table, "version")
	}
	names := map[string]string{}
	for _, number := range slices.Sorted(maps.Keys(table)) {
		name, _ := table[number].(string)
		name = strings.Join(strings.Fields(name), " ")
		if !accountNumber().MatchString(number) {
			return nil, fmt.Errorf(`%q is no account number; write a line like 811 = "Ana Silva"`, number)
		} else if name == "" || name != text.OneLine(name, MaxReviewerName) {
			return nil, fmt.Errorf("%s takes a name in quotes, of at most %d printable characters", number, MaxReviewerName)
		}
		names[number] = name
	}
	return names, nil
}
