package file

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// optional trims a value, and empties one that stands for no value in a
// spreadsheet, a data frame or a database dump.
func optional(s string) string {
	s = strings.TrimSpace(s)
	switch s {
	case "-", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "null", "NULL", `\N`:
		return ""
	}
	return s
}

var (
	digits  = lazy.Regexp(`^\d+$`)
	grouped = lazy.Regexp(`^[1-9]\d{0,2}(?:[,. '’]\d{3})+$`)
	// An exponent needs a point or a sign, since 12e3 may be the start of a commit's name.
	decimal  = lazy.Regexp(`^\d+(?:[.,]\d+(?:[eE][+-]?\d+)?|[eE][+-]\d+)$`)
	twoWays  = lazy.Regexp(`^[1-9]\d{0,2}[.,]000$`)
	ungroup  = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "")
	errWhole = errors.New("not a whole number; write it as plain digits")
)

// wholeNumber reads 1200 also as 1200.0, 1,200, 1.200 and 1.2E+03.
func wholeNumber(s string) (int, error) {
	s = norm.NFKC.String(s)
	switch {
	case digits().MatchString(s):
	case twoWays().MatchString(s):
		return 0, errors.New("its zeros may be decimals or thousands; write it as plain digits")
	case grouped().MatchString(s):
		s = ungroup.Replace(s)
	case !decimal().MatchString(s):
		return 0, errWhole
	}
	n, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
	if err != nil || n != math.Trunc(n) || n > math.MaxInt32 {
		return 0, errWhole
	}
	return int(n), nil
}

func lineNumber(s string) (int, error) {
	s = optional(s)
	if s == "" {
		return 0, nil
	}
	return wholeNumber(s)
}

// changeLabel undoes what a spreadsheet does to the number of a change.
func changeLabel(s string) string {
	if s == "" || digits().MatchString(s) {
		return s
	}
	if n, err := wholeNumber(s); err == nil {
		return strconv.Itoa(n)
	}
	return s
}
