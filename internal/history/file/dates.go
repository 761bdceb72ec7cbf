package file

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"
	"golang.org/x/text/unicode/norm"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A dateOrder says how to read a date such as 01/02/2024.
type dateOrder int

const (
	anyOrder dateOrder = iota // each date must show its own
	dayFirst
	monthFirst
)

var (
	errAmbiguousDate = errors.New("either the day or the month may come first; " +
		"pass --date-order dmy or --date-order mdy, or write dates as 2024-01-31")
	errNotDate = errors.New("not a date; write it as 2024-01-31 or 2024-01-31T09:30:00Z")

	yearLast  = lazy.Regexp(`^((?:\pL+,? )?)(\d{1,2}) ?[-/.] ?(\d{1,2}) ?[-/.] ?(\d{4}|\d{2})(?:,? (.*))?$`)
	yearFirst = lazy.Regexp(`^(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})[.日]?(?:(?:T|,? )(.*))?$`)
	serial    = lazy.Regexp(`^\d{5}(?:[.,]\d+)?$`)
	halfOfDay = lazy.Regexp(`(?i)(\d) ?([ap])\.?m\b\.?`)
	wholeUnix = lazy.Regexp(`^(\d{8,19})\.\d+$`)
)

func parseDateOrder(name string) (dateOrder, error) {
	switch strings.ToLower(name) {
	case "":
		return anyOrder, nil
	case "dmy":
		return dayFirst, nil
	case "mdy":
		return monthFirst, nil
	}
	return anyOrder, fmt.Errorf("unknown date order %q; use dmy or mdy", name)
}

func plainDate(s string) string {
	return strings.Join(strings.Fields(norm.NFKC.String(optional(s))), " ")
}

// orderOf returns the order that a date which ends with its year must have, or
// whether it reads as two different days.
func orderOf(parts []string) (order dateOrder, ambiguous bool) {
	a, _ := strconv.Atoi(parts[2]) // the pattern allows only digits
	b, _ := strconv.Atoi(parts[3])
	areDays, noMonth := min(a, b) > 0 && max(a, b) <= 31, min(a, b) > 12
	switch {
	case !areDays || noMonth:
		return anyOrder, false
	case a > 12:
		return dayFirst, false
	case b > 12:
		return monthFirst, false
	}
	return anyOrder, a != b
}

// parseDate returns a date in UTC to the second, or the zero time for no value.
func parseDate(s string, order dateOrder) (time.Time, error) {
	s = plainDate(s)
	if s == "" {
		return time.Time{}, nil
	}
	if parts := yearLast().FindStringSubmatch(s); parts != nil {
		shown, ambiguous := orderOf(parts)
		switch {
		case order == anyOrder && ambiguous:
			return time.Time{}, errAmbiguousDate
		case order == anyOrder:
			order = shown
		case shown != anyOrder && shown != order:
			return time.Time{}, errors.New("its day and month are not in the order of --date-order; correct the date or the option")
		}
		month, day, year := parts[2], parts[3], parts[4]
		if order == dayFirst {
			month, day = day, month
		}
		if len(year) == 2 && year >= "69" { // as in POSIX
			year = "19" + year
		} else if len(year) == 2 {
			year = "20" + year
		}
		s = isoDate(year, month, day, parts[5])
	} else if parts := yearFirst().FindStringSubmatch(s); parts != nil {
		s = isoDate(parts[1], parts[2], parts[3], parts[4])
	}
	date, err := parseSettled(s)
	if err == nil && (date.Year() < 1970 || date.Year() > 2200) {
		err = errNotDate // such as a date with no year
	}
	return date.UTC().Truncate(time.Second), err
}

func isoDate(year, month, day, clock string) string {
	return strings.TrimSpace(fmt.Sprintf("%s-%02s-%02s %s", year, month, day, clock))
}

// zoneHours has the abbreviations that mean one offset only. Go reads one that
// it does not know as UTC.
var zoneHours = map[string]int{
	"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9,
	"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// layouts are tried before dateparse, which misreads or refuses some of them.
var layouts = []string{
	"2006-01-02 15:04:05Z07:00", time.DateOnly, time.DateTime, "2006-01-02 15:04:05Z0700", "2006-01-02 15:04Z07:00",
	"2006-01-02 15:04:05 MST", "2006-01-02 3:04:05 PM", "2006-01-02 3:04 PM", "Jan 2, 2006, 3:04:05 PM",
	"Jan 2, 2006 3:04:05 PM", "Mon Jan 2 15:04:05 2006 -0700", "20060102T150405Z0700", "2-Jan-06", "2-Jan-2006",
}

// parseSettled reads a date whose order is no longer in doubt.
func parseSettled(s string) (time.Time, error) {
	if serial().MatchString(s) {
		days, _ := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64) // the pattern allows only a number
		const unixEpoch = 25569                                            // as a spreadsheet's day
		return time.Unix(int64(math.Round((days-unixEpoch)*86400)), 0).UTC(), nil
	}
	date, err := parseSpelled(s)
	if name, offset := date.Zone(); err == nil && offset == 0 && strings.Trim(name, "+-0") != "" {
		hours, ok := zoneHours[name]
		if !ok {
			return date, fmt.Errorf("the time zone %s is unknown or has several meanings; write an offset such as +05:30", name)
		}
		date = date.Add(-time.Duration(hours) * time.Hour)
	}
	return date, err
}

func parseSpelled(s string) (date time.Time, err error) {
	// dateparse reads 12:30 as after noon unless "AM" is written just so.
	if at := halfOfDay().FindStringSubmatchIndex(s); at != nil {
		s = s[:at[3]] + " " + strings.ToUpper(s[at[4]:at[5]]) + "M" + s[at[1]:]
	}
	for _, layout := range layouts {
		if date, err = time.ParseInLocation(layout, s, time.UTC); err == nil {
			return date, nil
		}
	}
	defer func() {
		if recover() != nil { // dateparse indexes past the end of some malformed dates
			err = errNotDate
		}
	}()
	s = wholeUnix().ReplaceAllString(s, "$1")
	if _, err := dateparse.ParseStrict(s); err != nil || len(s) < len("1 May 24") {
		return date, errNotDate
	}
	if date, err = dateparse.ParseIn(s, time.UTC); err != nil {
		return date, errNotDate
	}
	return date, nil
}

// dateVotes gathers what a file's dates show of their order: the first of each kind.
type dateVotes struct {
	shown     [monthFirst + 1]string
	ambiguous string
}

func (v *dateVotes) add(line int, s string) {
	parts := yearLast().FindStringSubmatch(plainDate(s))
	if parts == nil {
		return
	}
	order, ambiguous := orderOf(parts)
	first := &v.shown[order]
	if ambiguous {
		first = &v.ambiguous
	}
	if *first == "" {
		*first = fmt.Sprintf("line %d has the date %s", line, quote(s))
	}
}

func (v *dateVotes) settle() (dateOrder, error) {
	day, month := v.shown[dayFirst], v.shown[monthFirst]
	switch {
	case v.ambiguous == "":
		return anyOrder, nil
	case day != "" && month != "":
		return anyOrder, fmt.Errorf("%s and %s, so where %s %w", day, month, v.ambiguous, errAmbiguousDate)
	case day != "":
		return dayFirst, nil
	case month != "":
		return monthFirst, nil
	}
	return anyOrder, fmt.Errorf("%s: %w", v.ambiguous, errAmbiguousDate)
}
