package index

import (
	"encoding/json"
	"hash/crc32"
	"os"

	fastjson "github.com/go-json-experiment/json"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// A Miner returns the lessons of the store that is being indexed.
type Miner func() (*lesson.Collection, error)

func (x *Index) readLessons(dir string, p *pointer, withQuiet bool) error {
	var learned lesson.Collection
	if err := p.readJSON(dir, lessonsName, &learned); err != nil {
		return err
	}
	if p.Reading != "" {
		var r reconciled
		var quiet []*lesson.Lesson
		err := p.readJSON(dir, p.Reading, &r)
		if err == nil && withQuiet {
			err = p.readJSON(dir, quietName(p.Reading), &quiet)
		}
		if err != nil {
			return err
		}
		for _, i := range r.Overruled {
			learned.Lessons[i].Retired = true
		}
		r.Lessons = append(r.Lessons, quiet...)
		x.Reading, learned.Lessons = &r.Reading, append(learned.Lessons, r.Lessons...)
	}
	x.setLessons(&learned)
	return nil
}

func (p *pointer) writeJSON(dir, name string, content any) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return safefile.Write(p.path(dir, name), data, 0o644)
}

// readJSON trusts the shape of what is just as it was written.
func (p *pointer) readJSON(dir, name string, into any) error {
	data, err := os.ReadFile(p.path(dir, name))
	if err != nil {
		return err
	} else if crc32.ChecksumIEEE(data) != p.Files[name].CRC {
		return damaged(name)
	}
	return fastjson.Unmarshal(data, into) // every review waits for this, and encoding/json takes twice as long
}

func (x *Index) setLessons(learned *lesson.Collection) {
	x.Lessons, x.Calibration = lesson.NewSet(learned.Lessons), learned.Calibration
}
