// Command index is this project's side of scripts/bench/retrieval.py.
//
//	index methods ZIP             prints each method of the Java files in ZIP as a JSON string
//	index dense FILE DIM DIR      indexes a file of float32 vectors in DIR
//	index lexical FILE DIR        indexes a file of JSON strings in DIR
//
// The last two then answer each line of input, a query in JSON, with the hits and the time.
package main

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/javaparse"
	"github.com/ragrev/ragrev-lsp/retrieve"
)

const hits = 30

func main() {
	err := errors.New("unknown arguments; see the comment in main.go")
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "methods":
		err = printMethods(args[1])
	case len(args) == 4 && args[0] == "dense":
		dim, _ := strconv.Atoi(args[2]) // WriteDense refuses 0
		err = serveDense(args[1], dim, args[3])
	case len(args) == 3 && args[0] == "lexical":
		err = serveLexical(args[1], args[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "index:", err)
		os.Exit(2)
	}
}

func printMethods(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	out := json.NewEncoder(os.Stdout)
	for _, entry := range archive.File {
		if !strings.HasSuffix(entry.Name, ".java") {
			continue
		}
		source, err := fs.ReadFile(archive, entry.Name)
		if err != nil {
			return err
		}
		file, err := javaparse.Outline(string(source))
		if err != nil {
			continue // past a limit of the parser
		}
		for _, m := range file.Members {
			if m.IsMethod() && m.Node.Child("body") != nil {
				if err := out.Encode(file.Text(m.Span)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func serveDense(vectors string, dim int, dir string) error {
	in, err := os.Open(vectors)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(filepath.Join(dir, "dense"))
	if err != nil {
		return err
	}
	err = retrieve.WriteDense(out, func(yield func(retrieve.DenseDocument, error) bool) {
		reader, vector := bufio.NewReader(in), make([]float32, dim)
		for id := int64(0); ; id++ {
			err := binary.Read(reader, binary.LittleEndian, vector)
			if errors.Is(err, io.EOF) || !yield(retrieve.DenseDocument{ID: id, Method: vector, Lines: vector}, err) {
				return
			}
		}
	})
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	index, err := retrieve.OpenDense(out.Name())
	if err != nil {
		return err
	}
	return errors.Join(serve(func(query []float32) ([]retrieve.Hit, error) {
		found, _, err := index.Search(query, nil, hits)
		return found, err
	}), index.Close())
}

func serveLexical(methods, dir string) error {
	in, err := os.Open(methods)
	if err != nil {
		return err
	}
	defer in.Close()
	index, err := retrieve.BuildLexical(filepath.Join(dir, "lexical"), func(yield func(retrieve.Document, error) bool) {
		for id, decoder := int64(0), json.NewDecoder(in); decoder.More(); id++ {
			d := retrieve.Document{ID: id}
			if err := decoder.Decode(&d.Method); !yield(d, err) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return errors.Join(serve(func(method string) ([]retrieve.Hit, error) {
		found, _, err := index.Search(context.Background(), retrieve.Query{Method: method}, hits)
		return found, err
	}), index.Close())
}

func serve[Q any](search func(Q) ([]retrieve.Hit, error)) error {
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var query Q
		if err := in.Decode(&query); err != nil {
			return err
		}
		start := time.Now()
		found, err := search(query)
		seconds, ids := time.Since(start).Seconds(), []int64{}
		for _, hit := range found {
			ids = append(ids, hit.ID)
		}
		if err = errors.Join(err, out.Encode(map[string]any{"ids": ids, "seconds": seconds})); err != nil {
			return err
		}
	}
	return nil
}
