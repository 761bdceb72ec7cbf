package index

import (
	"encoding/json"
	"hash/crc32"
	"os"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// A Miner returns the lessons of the store that is being indexed.
type Miner func() (*lesson.Collection, error)

func (x *Index) readLessons(dir string, p *pointer) error {
	var learned lesson.Collection
	if err := p.readJSON(dir, lessonsName, &learned); err != nil {
		return err
	}
	if p.Reading != "" {
		x.Reading = &store.Reading{}
		if err := p.readJSON(dir, p.Reading, x.Reading); err != nil {
			return err
		}
		learned.Lessons = reconcile(learned.Lessons, x.Reading.Lessons)
	}
	x.setLessons(&learned)
	return nil
}

// readJSON trusts the shape of what is just as it was written.
func (p *pointer) readJSON(dir, name string, into any) error {
	data, err := os.ReadFile(p.path(dir, name))
	if err != nil {
		return err
	} else if crc32.ChecksumIEEE(data) != p.Files[name].CRC {
		return damaged(name)
	}
	return json.Unmarshal(data, into)
}

func (x *Index) setLessons(learned *lesson.Collection) {
	x.Lessons, x.Calibration = lesson.NewSet(learned.Lessons), learned.Calibration
}
