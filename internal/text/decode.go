package text

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary is returned for data that is not text in any usual encoding.
var ErrBinary = errors.New("binary data, not text")

// Encoding says how a file's text was saved. The zero value is plain UTF-8.
type Encoding struct {
	bom  int
	form form
}

type form int

const (
	utf8Form form = iota
	utf16LE
	utf16BE
	windows1252
)

func (f form) codec() encoding.Encoding {
	switch f {
	case utf16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case utf16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case windows1252:
		return charmap.Windows1252
	default:
		return encoding.Nop
	}
}

// Decode returns the text of a file as UTF-8 without a byte order mark. It
// reads UTF-8, UTF-16 and, where the bytes are neither, Windows-1252.
func Decode(data []byte) (string, Encoding, error) {
	enc := sniff(data)
	data = data[enc.bom:]
	if enc.form != utf8Form {
		var err error
		if data, err = enc.form.codec().NewDecoder().Bytes(data); err != nil {
			return "", enc, ErrBinary
		}
	}
	if isBinary(data) {
		return "", enc, ErrBinary
	}
	return string(data), enc, nil
}

func sniff(data []byte) Encoding {
	var enc Encoding
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return Encoding{2, utf16LE}
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return Encoding{2, utf16BE}
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		enc.bom = 3
	case asciiAt(data, 0):
		return Encoding{0, utf16LE}
	case asciiAt(data, 1):
		return Encoding{0, utf16BE}
	}
	if !utf8.Valid(data[enc.bom:]) {
		enc.form = windows1252
	}
	return enc
}

// asciiAt reports whether data starts like UTF-16 without a byte order mark:
// four ASCII characters, each in the given half of its pair of bytes.
func asciiAt(data []byte, half int) bool {
	if len(data) < 8 || len(data)%2 != 0 {
		return false
	}
	for i := 0; i < 8; i += 2 {
		if c := data[i+half]; c < '\t' || c >= utf8.RuneSelf || data[i+1-half] != 0 {
			return false
		}
	}
	return true
}

// isBinary follows git in looking for a NUL near the start, and also refuses
// data that is dense in other control characters.
func isBinary(data []byte) bool {
	head := data[:min(len(data), 8000)]
	controls := 0
	for _, c := range head {
		if c == 0 {
			return true
		}
		if c < '\t' || c > '\r' && c < ' ' && c != 0x1b {
			controls++
		}
	}
	return controls > 4 && controls*20 > len(head)
}

// BOM returns the length in bytes of the file's byte order mark.
func (e Encoding) BOM() int { return e.bom }

// Len returns how many bytes s takes in the file.
func (e Encoding) Len(s string) int {
	switch e.form {
	case utf16LE, utf16BE:
		return 2 * UTF16.Len(s)
	case windows1252:
		return utf8.RuneCountInString(s)
	default:
		return len(s)
	}
}

// UnixLines returns s with every line ending as "\n".
func UnixLines(s string) string {
	if !strings.Contains(s, "\r") {
		return s
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s)
}
