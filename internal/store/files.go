package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/ragrev/ragrev-lsp/internal/diff"
)

// A history holds thousands of versions of the same files, so each version is
// kept as its difference from an earlier one of the same name.

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) // fails only for bad options
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(256<<20))
		return decoder
	})
	errDamaged = errors.New("a file in the store is damaged")
)

type querier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// putFile stores a text and returns its row, which is NULL for no text.
func putFile(ctx context.Context, tx *sql.Tx, source int64, filePath, content string) (id sql.NullInt64, err error) {
	if content == "" {
		return id, nil
	}
	hash, name := sha256.Sum256([]byte(content)), path.Base(filePath)
	err = tx.QueryRowContext(ctx, "SELECT id FROM files WHERE source = ? AND hash = ?", source, hash[:16]).Scan(&id)
	if !errors.Is(err, sql.ErrNoRows) {
		return id, err
	}
	var base sql.NullInt64
	if err := tx.QueryRowContext(ctx, "SELECT max(id) FROM files WHERE source = ? AND name = ? AND base IS NULL", source, name).Scan(&base); err != nil {
		return id, err
	}
	baseContent, err := getFile(ctx, tx, base)
	if err != nil {
		return id, err
	}
	data := delta(baseContent, content)
	if len(data) > len(content)/3 {
		data, base = []byte(content), sql.NullInt64{}
	}
	err = tx.QueryRowContext(ctx, "INSERT INTO files (source, hash, name, base, data) VALUES (?, ?, ?, ?, ?) RETURNING id",
		source, hash[:16], name, base, compressor().EncodeAll(data, nil)).Scan(&id)
	return id, err
}

func getFile(ctx context.Context, db querier, id sql.NullInt64) (string, error) {
	if !id.Valid {
		return "", nil
	}
	var data, base []byte
	err := db.QueryRowContext(ctx, "SELECT f.data, b.data FROM files f LEFT JOIN files b ON b.id = f.base WHERE f.id = ?", id).Scan(&data, &base)
	if err != nil {
		return "", err
	}
	if data, err = decompressor().DecodeAll(data, nil); err == nil && base != nil {
		if base, err = decompressor().DecodeAll(base, nil); err == nil {
			return applyDelta(base, data)
		}
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", errDamaged, err)
	}
	return string(data), nil
}

// delta describes content as steps of three numbers and some bytes: copy this
// many bytes of base, skip this many, and insert this many, which follow.
func delta(base, content string) []byte {
	old, updated := strings.SplitAfter(base, "\n"), strings.SplitAfter(content, "\n")
	size := func(lines []string) (n uint64) {
		for _, line := range lines {
			n += uint64(len(line))
		}
		return n
	}
	var out []byte
	at := 0
	for _, h := range diff.Hunks(old, updated) {
		for _, lines := range [][]string{old[at:h.Old], old[h.Old:h.OldEnd], updated[h.New:h.NewEnd]} {
			out = binary.AppendUvarint(out, size(lines))
		}
		for _, line := range updated[h.New:h.NewEnd] {
			out = append(out, line...)
		}
		at = h.OldEnd
	}
	return out
}

func applyDelta(base, steps []byte) (string, error) {
	var out strings.Builder
	out.Grow(len(base) + len(steps))
	for len(steps) > 0 {
		var sizes [3]uint64
		for i := range sizes {
			value, n := binary.Uvarint(steps)
			if n <= 0 || value > 1<<31 {
				return "", errDamaged
			}
			sizes[i], steps = value, steps[n:]
		}
		keep, skip, insert := sizes[0], sizes[1], sizes[2]
		if keep+skip > uint64(len(base)) || insert > uint64(len(steps)) {
			return "", errDamaged
		}
		out.Write(base[:keep])
		out.Write(steps[:insert])
		base, steps = base[keep+skip:], steps[insert:]
	}
	out.Write(base)
	return out.String(), nil
}
