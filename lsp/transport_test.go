package lsp

import (
	"bytes"
	"context"
	"io"
	"testing"
)

// FuzzTransport holds that the framing ends, and passes on no more than it was given.
func FuzzTransport(f *testing.F) {
	f.Add([]byte("Content-Length: 2\r\n\r\n{}content-length:1\n\n1"))
	f.Add([]byte("Content-Length: 99999999999\r\n\r\n{\"uri\": \"a\"}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := newServer(Options{})
		s.ctx, s.end = context.WithCancelCause(t.Context())
		out, _ := io.ReadAll(newTransport(bytes.NewReader(data), io.Discard, s))
		if len(out) > 2*len(data) || s.ctx.Err() == nil {
			t.Errorf("it passed on %q, and the session's end is %v", out, s.ctx.Err())
		}
	})
}
