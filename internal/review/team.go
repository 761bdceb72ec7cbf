package review

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/baseline"
	"github.com/ragrev/ragrev-lsp/internal/config"
)

// teamRules are the team's settings and its baseline.
type teamRules struct {
	config.Team
	baseline baseline.Set
}

// rulesCache holds the team's rules until one of their files changes.
type rulesCache struct {
	mu    sync.Mutex
	stamp string
	rules teamRules
}

// rules returns what can be read of the team's rules, and warns of the rest.
func (e *Engine) rules() teamRules {
	root := e.opts.Root
	if root == "" {
		return teamRules{}
	}
	stamp := stampOf(filepath.Join(root, config.TeamFile), filepath.Join(root, baseline.File))
	e.ruled.mu.Lock()
	defer e.ruled.mu.Unlock()
	if stamp != e.ruled.stamp {
		team, teamErr := config.LoadTeam(root)
		entries, baselineErr := baseline.Read(root)
		for _, err := range []error{teamErr, baselineErr} {
			if err != nil {
				e.warn("%v", err)
			}
		}
		e.ruled.stamp, e.ruled.rules = stamp, teamRules{team, baseline.NewSet(root, entries)}
	}
	return e.ruled.rules
}

// stampOf changes when one of some files does.
func stampOf(paths ...string) (stamp string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// narrow returns what is left of a scope under the team's rules.
func (r teamRules) narrow(doc *Document, scope Scope) Scope {
	scope.MinConfidence = cmp.Or(scope.MinConfidence, r.MinConfidence)
	if !scope.Dismissed {
		scope.muted = r.Mute
	}
	if skip := scope.Skip; !scope.Baselined {
		scope.Skip = func(id string) bool { return r.baseline.Has(doc.Path, id) || skip != nil && skip(id) }
	}
	return scope
}

// grade gives findings the severities that the team chose.
func (r teamRules) grade(findings []Finding) []Finding {
	for i, f := range findings {
		findings[i].Severity = cmp.Or(Severity(r.LessonSeverity[f.Lesson]), Severity(r.Severity), f.Severity)
	}
	return findings
}

func (r teamRules) leavesOut(path, content string) bool {
	return !r.Covers(path) || isGenerated(content)
}

// LeavesOut reports whether a file is generated, or excluded by the team.
// Check says nothing of such a file, unless its scope is Named.
func (e *Engine) LeavesOut(path, content string) bool { return e.rules().leavesOut(path, content) }

// headLength is how far into a file the marks of a generator are looked for.
const headLength = 16 << 10

var (
	leadingComments = regexp.MustCompile(`^\x{feff}?(?:\s+|//[^\r\n]*|/\*(?s:.*?)\*/)*`)
	generatedNotice = regexp.MustCompile(`(?im)@generated\b|\b(?:auto-?|automatically |mechanically |machine[- ]|code |file (?:is|was) )generated\b|^\W*generated (?:by|from|with)\b`)
	// An annotation at the start of a line is on a top-level type.
	generatedAnnotation = regexp.MustCompile(`(?m)^@(?:\w+\.)*Generated\b`)
)

func isGenerated(content string) bool {
	head := content[:min(len(content), headLength)]
	if !strings.Contains(strings.ToLower(head), "generated") {
		return false // as most files are, and far faster than the expressions say it
	}
	return generatedNotice.MatchString(leadingComments.FindString(head)) || generatedAnnotation.MatchString(head)
}
