// Command parse reads a JSON array of Java texts, and prints one of the seconds that a parse of each takes.
// It is the reference of editing.py.
package main

import (
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/ragrev/ragrev-lsp/javaparse"
)

func main() {
	var texts []string
	if err := json.NewDecoder(os.Stdin).Decode(&texts); err != nil {
		log.Fatal(err)
	}
	seconds := make([]float64, len(texts))
	for i, text := range texts {
		start := time.Now()
		if _, err := javaparse.Parse(text); err != nil {
			log.Fatal(err)
		}
		seconds[i] = time.Since(start).Seconds()
	}
	if err := json.NewEncoder(os.Stdout).Encode(seconds); err != nil {
		log.Fatal(err)
	}
}
