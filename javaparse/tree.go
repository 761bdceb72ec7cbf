package javaparse

// #include <stdlib.h>
// #include "tree.h"
import "C"

import (
	"sync"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/ragrev/ragrev-lsp/internal/java/grammar"
)

func init() { C.ragrev_count_allocations() }

// names returns the names of the kinds and the fields, by number.
var names = sync.OnceValues(func() (kinds, fields []string) {
	language := sitter.NewLanguage(grammar.Language())
	for symbol := range language.SymbolCount() {
		kinds = append(kinds, language.SymbolName(sitter.Symbol(symbol)))
	}
	fields = []string{""}
	for field := range int(C.ragrev_field_count()) {
		fields = append(fields, language.FieldName(field+1))
	}
	return kinds, fields
})

// maxSkipped is the most spans that tree-sitter is told to skip. It searches them from the first for every token,
// so past this many it is quicker for it to read them as spaces.
const maxSkipped = 2000

func blank(source string, spans []Span) string {
	blanked := []byte(source)
	for _, s := range spans {
		for i := s.Start; i < s.End; i++ {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

// parseTree parses source without the skipped spans, which are in order.
func parseTree(source string, skip []Span) (root *Node, problems []Span, err error) {
	if len(skip) > maxSkipped {
		source, skip = blank(source, skip), nil
	}
	bounds := []C.uint32_t{0}
	for _, s := range skip {
		bounds = append(bounds, C.uint32_t(s.Start), C.uint32_t(s.End))
	}
	bounds = append(bounds, C.uint32_t(len(source)))
	tree := C.ragrev_parse((*C.char)(unsafe.Pointer(unsafe.StringData(source))), C.uint32_t(len(source)),
		&bounds[0], C.uint32_t(len(bounds)/2), maxDepth, maxNodes, maxWork)
	defer C.free(unsafe.Pointer(tree.nodes))
	switch {
	case tree.too_deep != 0:
		return nil, nil, ErrTooDeep
	case tree.too_dense != 0:
		return nil, nil, ErrTooDense
	case tree.count == 0:
		return nil, nil, ErrTooSlow
	}

	kinds, fields := names()
	nodes := make([]Node, tree.count)
	children := make([]*Node, tree.count)
	for i, flat := range unsafe.Slice(tree.nodes, tree.count) {
		n := &nodes[i]
		n.Span, n.Kind, n.Field = Span{int(flat.start), int(flat.end)}, "ERROR", fields[flat.field]
		if int(flat.symbol) < len(kinds) {
			n.Kind = kinds[flat.symbol]
		}
		if n.Kind == "ERROR" || flat.missing != 0 {
			problems = append(problems, n.Span)
		}
		if n.Kind == "line_comment" && source[n.End-1] == '\r' {
			n.End--
		}
		if flat.children > 0 {
			n.Children, children = children[:0:flat.children], children[flat.children:]
		}
		if i > 0 {
			n.Parent = &nodes[flat.parent]
			n.Parent.Children = append(n.Parent.Children, n)
		}
	}
	return &nodes[0], problems, nil
}
