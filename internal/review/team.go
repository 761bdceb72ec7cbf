package review

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	root, stamp := e.opts.Root, ""
	if root == "" {
		return teamRules{}
	}
	for _, name := range []string{config.TeamFile, baseline.File} {
		if info, err := os.Stat(filepath.Join(root, name)); err == nil {
			stamp += fmt.Sprint(name, info.Size(), info.ModTime())
		}
	}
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

// unnamed takes the name of the file's first type out of some tokens. It changes
// when the file is renamed, which an ID, and so the baseline, must survive.
func (d *Document) unnamed(tokens string) string {
	for _, n := range d.File.Root.Children {
		if name := n.Child("name"); name != nil {
			own := d.File.Text(name.Span)
			return strings.Join(slices.DeleteFunc(strings.Fields(tokens), func(token string) bool { return token == own }), " ")
		}
	}
	return tokens
}

// EveryPlace is Check without its limits on repeats and on fixes. Each finding is of one place.
func (e *Engine) EveryPlace(ctx context.Context, doc *Document, scope Scope) ([]Finding, error) {
	scope.unlimited = true
	findings, err := e.Check(ctx, doc, scope)
	var places []Finding
	for _, f := range findings {
		places = append(places, f.Places()...)
	}
	return places, err
}

// Reaches reports whether a finding is at a fail level. A draft never is, and "none" is reached by nothing.
func (f *Finding) Reaches(level string) bool {
	least := slices.Index(config.Severities, level)
	return f.Kind != Draft && least >= 0 && slices.Index(config.Severities, string(f.Severity)) >= least
}
