package source

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

// Triage returns why a comment says nothing worth keeping, or "" if it does.
// Shortness is no reason: the fix of "final" says what it means.
func Triage(comment string) Reason {
	switch plain := plainWords(comment); {
	case len(comment) > thread.MaxComment:
		return TooLong
	case strings.TrimSpace(comment) == "":
		return Empty
	case thread.IsPraise(comment):
		return Praise
	case backReference().MatchString(plain) || strings.Trim(comment, "^\"'. \n") == "":
		return Unresolved
	}
	return ""
}

// botName matches how forges name their apps and service accounts, and how teams name theirs.
var botName = lazy.Regexp(`(?i)\[bot\]$|(?:^|[-_. ])(?:bot|robot)(?:$|[-_. ])|^service_account_|^(?:gitlabduo|jenkins|sonarqube)$`)

// IsBot reports whether an account's name is that of a program.
func IsBot(name string) bool { return botName().MatchString(name) }

var nonWord = lazy.Regexp(`[^\pL\pN'+]+`)

func plainWords(comment string) string {
	return strings.TrimSpace(nonWord().ReplaceAllString(strings.ToLower(strings.ReplaceAll(comment, "’", "'")), " "))
}

// backReference matches a comment made only of words that point at another.
var backReference = lazy.Regexp(func() string {
	const (
		pointer = `same|ditto|dito|idem|likewise|similar|similarly|also|again|above|below|previous|prev|earlier|before|here|too|elsewhere|well`
		filler  = `and|as|the|this|that|these|one|ones|it|is|for|in|to|of|with|my|see|please|pls|nit|nitpick|optional|minor|style|comments?|remarks?|questions?|` +
			`issue|problem|thing|applies|goes|do|other|another|files?|class|line|lines|places?|all|here|there|case|at|per|like|` +
			`mentioned|refer|suggestion|concern|everywhere|throughout|rest|on|l?\d+`
		word = `(?:` + pointer + `|` + filler + `)`
	)
	return `^(?:` + word + ` )*(?:` + pointer + `)(?: ` + word + `)*$`
}())

var (
	accepts = lazy.Regexp(`^(?:(?:ok|okay|yes|yep|yeah|right|true|sure|oops|ah|oh|thanks|thx|indeed|agreed?|good \w+|nice catch|` +
		`you're right|you are right|i've|i have|i|it's|now) )*(?:done|fixed|changed|removed|renamed|updated|added|moved|addressed|` +
		`corrected|reverted|replaced|applied|deleted|refactored|extracted)\b`)
	refuses = lazy.Regexp(`^(?:no|nope|not really)\b|\b(?:won't fix|wontfix|disagree|on purpose|intentional|intentionally|deliberately?|` +
		`by design|(?:prefer|like|want|rather|going|will|i'll) (?:to )?(?:keep|leave)|(?:keep|leave|keeping|leaving) (?:it |this )?as (?:it )?is|` +
		`out of scope|don't think so)\b`)
)

// gist says whether an author's reply accepts or refuses the request.
func gist(reply string) thread.Outcome {
	var own []string
	for line := range strings.Lines(reply) {
		if !strings.HasPrefix(strings.TrimSpace(line), ">") {
			own = append(own, line)
		}
	}
	switch plain := plainWords(strings.Join(own, "")); {
	case accepts().MatchString(plain) || strings.HasSuffix(plain, " done") || strings.HasSuffix(plain, " fixed"):
		return thread.Fixed
	case refuses().MatchString(plain) && !strings.HasPrefix(plain, "no problem") && !strings.HasPrefix(plain, "no reason"):
		return thread.Declined
	default:
		return thread.Unknown
	}
}
