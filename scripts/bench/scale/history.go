package main

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/javaparse"
)

const (
	// Methods of this many lines are commented on.
	minLines, maxLines = 3, 40
	// One file in holdOut is reviewed, and is in no history.
	holdOut = 150
)

var (
	sentence    = regexp.MustCompile(`(?m)^\s*\* ([A-Z][a-z]+( [A-Za-z,]+){5,})`)
	declaration = regexp.MustCompile(`^\s*(int|long|boolean|[A-Z][\w<>, ]*) \w+ = `)
)

type method struct {
	path, name, code string
	// statements are the lines, from 0, that end one.
	statements []int
}

// A jdk is the material for histories.
type jdk struct {
	methods   []method
	sentences []string
	heldOut   []string
}

func readJDK(zipPath string) (*jdk, error) {
	archive, err := zip.OpenReader(zipPath)
	if err != nil {
		return nil, fmt.Errorf("%w; name a JDK's lib/src.zip", err)
	}
	defer archive.Close()
	j := &jdk{}
	for i, entry := range archive.File {
		if !strings.HasSuffix(entry.Name, ".java") {
			continue
		}
		data, err := fs.ReadFile(archive, entry.Name)
		if err != nil {
			return nil, err
		}
		file, err := javaparse.Outline(string(data))
		if err != nil {
			continue // past a limit of the parser
		} else if i%holdOut == 0 {
			j.heldOut = append(j.heldOut, file.Source)
			continue
		}
		for _, m := range file.Members {
			if m.IsMethod() && m.Name != "" {
				j.add(method{path: entry.Name, name: strings.Clone(m.Name), code: strings.Clone(file.Text(m.Span))})
				if found := sentence.FindStringSubmatch(file.Source[m.Doc.Start:m.Start]); found != nil {
					j.sentences = append(j.sentences, strings.Clone(found[1]))
				}
			}
		}
	}
	if len(j.methods) == 0 || len(j.sentences) == 0 || len(j.heldOut) == 0 {
		return nil, fmt.Errorf("%s has too little Java", zipPath)
	}
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(j.methods), func(a, b int) { j.methods[a], j.methods[b] = j.methods[b], j.methods[a] })
	return j, nil
}

func (j *jdk) add(m method) {
	lines := strings.Split(m.code, "\n")
	for i, line := range lines {
		if strings.HasSuffix(line, ";") {
			m.statements = append(m.statements, i)
		}
	}
	if len(lines) >= minLines && len(lines) <= maxLines && len(m.statements) > 0 {
		j.methods = append(j.methods, m)
	}
}

// write fills a work folder with a history and the files to review.
func (j *jdk) write(work string, threads int) error {
	if err := os.Mkdir(filepath.Join(work, filesName), 0o755); err != nil {
		return err
	}
	for i, source := range j.heldOut {
		if err := os.WriteFile(filepath.Join(work, filesName, fmt.Sprintf("File%d.java", i)), []byte(source), 0o644); err != nil {
			return err
		}
	}
	file, err := os.Create(filepath.Join(work, historyName))
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(2, 0))
	for i := range threads {
		_ = json.NewEncoder(out).Encode(j.thread(i, threads, random)) // Flush reports a failure
	}
	return errors.Join(out.Flush(), file.Close())
}

// thread comments on one statement. As in real histories, most are then edited, and a few for a request that is often made.
func (j *jdk) thread(i, threads int, random *rand.Rand) map[string]any {
	m := j.methods[i%len(j.methods)]
	if round := i / len(j.methods); round > 0 { // new names, so that the vocabulary goes on growing
		m.code = strings.Replace(m.code, m.name+"(", fmt.Sprintf("%sV%d(", m.name, round), 1)
		m.path = path.Join(fmt.Sprint("copy", round), m.path)
	}
	const tenYears = 10 * 365 * 24 * time.Hour
	lines, at := strings.Split(m.code, "\n"), m.statements[random.IntN(len(m.statements))]
	row := map[string]any{
		"code": m.code, "line": at + 1, "comment": j.sentences[random.IntN(len(j.sentences))], "path": m.path,
		"change": fmt.Sprint(i / 4), "reviewer": fmt.Sprint("reviewer", random.IntN(200)),
		"date": time.Date(2014, 1, 1, 0, 0, 0, 0, time.UTC).Add(tenYears / time.Duration(threads) * time.Duration(i)).Format(time.RFC3339),
	}
	switch luck := random.Float64(); {
	case luck < 0.5 && declaration.MatchString(lines[at]):
		row["comment"], lines[at] = "This can be final.", "final "+strings.TrimSpace(lines[at])
	case luck < 0.1:
		lines = slices.Delete(lines, at, at+1)
	case luck < 0.7:
		other := j.methods[random.IntN(len(j.methods))]
		lines[at] = strings.Split(other.code, "\n")[other.statements[0]]
	default:
		return row
	}
	row["revised"] = strings.Join(lines, "\n")
	return row
}
