package export

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

// An export may come from anyone, so each item is held to what the other sources guarantee.
const (
	maxCode  = 4 << 20
	maxLabel = 4 << 10
	maxDim   = 8192
)

var (
	keyForm     = lazy.Regexp(`^[\w-]{1,64}$`)
	encoderForm = lazy.Regexp(`^[\w.-]{1,100}$`)
)

// check returns why an item cannot be stored. It drops a link or vectors that
// are unfit, since the thread is of use without them.
func (it item) check() error {
	if it.reading != nil {
		return checkReading(it.reading)
	} else if it.thread == nil {
		return checkAddition(it.addition)
	}
	t := it.thread
	if link, err := url.Parse(t.URL); err != nil || link.Scheme != "https" && link.Scheme != "http" {
		t.URL = ""
	}
	if t.Embedding != nil && !isFit(t.Embedding) {
		t.Embedding = nil
	}
	lines := lineCount(t.Code)
	onAllCode, onSomeLines := t.Line == 0 && t.EndLine == 0, 1 <= t.Line && t.Line <= t.EndLine && t.EndLine <= lines
	switch {
	case !keyForm().MatchString(t.Key):
		return errors.New("the thread has no valid key")
	case strings.TrimSpace(t.Comment) == "":
		return errors.New("the thread has no comment")
	case max(len(t.Comment), len(t.Verbatim)) > thread.MaxComment:
		return errors.New("the comment is over 64 KiB")
	case !onAllCode && !onSomeLines:
		return fmt.Errorf("lines %d to %d are not in its code", t.Line, t.EndLine)
	case t.Offset < 0 || t.File != "" && t.Offset > lineCount(t.File)-lines:
		return errors.New("its code is not in its file")
	}
	err := cmp.Or(checkLabels(t.Change, t.Reviewer, t.URL, t.Path, t.Member), checkCode(t.Code, t.File, t.Selection), checkDate(t.Date))
	if t.Suggestion != nil {
		err = cmp.Or(err, checkCode(*t.Suggestion))
	}
	if r := t.Revision; r != nil {
		err = cmp.Or(err, checkCode(r.Code, r.Lines, r.File), checkDate(r.Date))
	}
	for _, reply := range t.Replies {
		if o := reply.Outcome; o != thread.Unknown && o != thread.Fixed && o != thread.Declined {
			return errors.New("a reply has no valid outcome")
		}
		err = cmp.Or(err, checkDate(reply.Date))
	}
	return err
}

func checkAddition(a *thread.Addition) error {
	if a.File == "" {
		return errors.New("the addition has no file")
	}
	last, lines := 0, lineCount(a.File)
	for _, run := range a.Lines {
		if run[0] <= last || run[1] < run[0] || run[1] > lines {
			return fmt.Errorf("lines %d to %d are out of order or not in its file", run[0], run[1])
		}
		last = run[1]
	}
	return cmp.Or(checkLabels(a.Change, a.Path), checkCode(a.File), checkDate(a.Date))
}

func lineCount(code string) int { return strings.Count(code, "\n") + 1 }

func checkLabels(labels ...string) error {
	for _, label := range labels {
		if len(label) > maxLabel {
			return errors.New("a name, path or link is over 4 KiB")
		}
	}
	return nil
}

func checkCode(texts ...string) error {
	for _, code := range texts {
		if len(code) > maxCode {
			return errors.New("its code is over 4 MiB")
		}
		if !utf8.ValidString(code) || strings.Contains(code, "\r") {
			return errors.New("its code is not UTF-8 with Unix line ends")
		}
	}
	return nil
}

// checkDate refuses the future, which would outweigh all real evidence as the most recent.
func checkDate(date time.Time) error {
	if !date.IsZero() && (date.Year() < 1900 || time.Until(date) > 48*time.Hour) {
		return fmt.Errorf("its date, %s, is not a possible one", date.Format(time.DateOnly))
	}
	return nil
}

func isFit(e *thread.Embedding) bool {
	return encoderForm().MatchString(e.Encoder) && len(e.Method) == len(e.Lines) && isUnit(e.Method) && isUnit(e.Lines)
}

// isUnit is false for a vector that would outscore the honest ones, and for one that is not finite.
func isUnit(vector []float32) bool {
	var square float64
	for _, v := range vector {
		square += float64(v) * float64(v)
	}
	return len(vector) <= maxDim && math.Abs(square-1) < 0.01
}
