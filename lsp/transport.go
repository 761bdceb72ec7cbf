package lsp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"net/textproto"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

const (
	maxMessage = 32 << 20
	maxHeader  = 64 << 10
	// edgeSize is how much is kept of each end of a message that is too large.
	edgeSize = 4096
)

var uriField = lazy.Regexp(`"uri"\s*:\s*("(?:[^"\\]|\\.)*")`)

// A transport is the editor's streams as jsonrpc2 gets them. It adds what that
// library lacks: a message past the limit is skipped, and the end of the input
// stops running requests rather than waiting for them.
type transport struct {
	io.Writer
	server  *server
	input   *io.LimitedReader
	in      *bufio.Reader // of input
	message io.Reader     // what is left of the current one
}

func newTransport(in io.Reader, out io.Writer, s *server) *transport {
	input := &io.LimitedReader{R: in}
	return &transport{Writer: out, server: s, input: input, in: bufio.NewReader(input), message: strings.NewReader("")}
}

func (t *transport) Close() error { return nil }

func (t *transport) Read(p []byte) (int, error) {
	for {
		if n, _ := t.message.Read(p); n > 0 || len(p) == 0 { // a broken input fails again in next
			return n, nil
		}
		if err := t.next(); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			t.server.end(errFinished)
			return 0, io.EOF
		} else if err != nil {
			t.server.end(fmt.Errorf("the input is not the Language Server Protocol (%w); start this from an editor, or see `ragrev-lsp --help`", err))
			return 0, err
		}
	}
}

func (t *transport) next() error {
	t.input.N = maxHeader
	header, err := textproto.NewReader(t.in).ReadMIMEHeader()
	if err != nil && t.input.N == 0 {
		return errors.New("a header is larger than the limit of 64 KiB")
	} else if err != nil {
		return err
	}
	t.input.N = math.MaxInt64
	size, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil || size <= 0 {
		return errors.New("a message has no Content-Length")
	}
	if size > maxMessage {
		return t.skip(size)
	}
	t.message = io.MultiReader(strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n", size)), io.LimitReader(t.in, size))
	return nil
}

// skip discards a message. Only a document's text can be that large, so the
// document is named at one end of it, and our copy of that is now out of date.
func (t *transport) skip(size int64) error {
	edges := make([]byte, 2*edgeSize)
	if _, err := io.ReadFull(t.in, edges[:edgeSize]); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, t.in, size-2*edgeSize); err != nil {
		return err
	}
	if _, err := io.ReadFull(t.in, edges[edgeSize:]); err != nil {
		return err
	}
	var lost uri.URI
	if field := uriField().FindSubmatch(edges); field != nil && protocol.Unmarshal(field[1], &lost) == nil {
		t.server.forget(lost)
	}
	t.server.client.show(protocol.MessageTypeWarning,
		"Skipped a message from the editor that is larger than the limit of 32 MiB. Its file is not reviewed until it is opened again.")
	return nil
}

// codec gives jsonrpc2 the protocol's own JSON, which knows its unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
