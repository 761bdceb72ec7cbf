package custom

import (
	"errors"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// maxBytes leaves out a file that would cost as much as a hundred others.
const maxBytes = 300 << 10

var errTooLarge = errors.New("it is over 300 KiB")

// A version is a blob of a file. It is parsed once, although one edit leaves what the next finds.
type version struct {
	*text.Lines
	// err is why it cannot be read or parsed.
	err error
	// wanted has all the spans that will be searched, unless it is searched whole.
	wanted  []text.Span
	isWhole bool
	file    *syntax.File
}

// versions are those of one file, by blob.
type versions struct {
	repository *repo.Repository
	path       string
	byBlob     map[string]*version
}

// of reads a blob. No blob has no lines.
func (vs versions) of(blob string) *version {
	if vs.byBlob[blob] == nil {
		source, err := vs.repository.Text(blob)
		if len(source) > maxBytes {
			source, err = "", errTooLarge
		}
		vs.byBlob[blob] = &version{Lines: text.NewLines(source), err: err}
	}
	return vs.byBlob[blob]
}

// parse must not be called before all that is wanted of the version is known.
func (vs versions) parse(v *version) (*syntax.File, error) {
	if v.file != nil || v.err != nil {
		return v.file, v.err
	}
	if v.isWhole {
		v.wanted = nil
	}
	slices.SortFunc(v.wanted, func(a, b text.Span) int { return a.Start - b.Start })
	if v.file, v.err = syntax.Parse(vs.path, v.Content(), joined(v.wanted)...); v.err == nil {
		types.Attach(v.file, vs.repository.World(vs.path))
	}
	return v.file, v.err
}

// joined makes one span of those that overlap. They are in order of their starts.
func joined(spans []text.Span) (apart []text.Span) {
	for _, span := range spans {
		if last := len(apart) - 1; last >= 0 && span.Start <= apart[last].End {
			apart[last].End = max(apart[last].End, span.End)
		} else {
			apart = append(apart, span)
		}
	}
	return apart
}
