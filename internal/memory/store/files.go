package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/zstd"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
)

// A history holds thousands of versions of the same files, so each version is
// kept as its difference from an earlier one of the same name.

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)) // fails only for bad options
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(256<<20))
		return decoder
	})
	errDamaged = errors.New("a file in the store is damaged; move the store away and run `ragrev-lsp learn` to make a new one")
)

// A base is read for each of its versions, so some are kept unpacked, by their packed bytes.
const maxBases, maxKeptBase = 256, 128 << 10

var bases, _ = lru.New[string, string](maxBases) // fails only for a bad size

func unpackBase(data []byte) (string, error) {
	if text, isKept := bases.Get(string(data)); isKept {
		return text, nil
	}
	unpacked, err := decompressor().DecodeAll(data, nil)
	text := string(unpacked)
	if err == nil && len(text) <= maxKeptBase {
		bases.Add(string(data), text)
	}
	return text, err
}

type querier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// putFile stores a text and returns its row, which is NULL for no text.
func putFile(ctx context.Context, tx querier, source int64, filePath, content string) (id sql.NullInt64, err error) {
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
	data, base, err := encodeFile(ctx, tx, base, content)
	if err != nil {
		return id, err
	}
	err = tx.QueryRowContext(ctx, "INSERT INTO files (source, hash, name, base, data) VALUES (?, ?, ?, ?, ?) RETURNING id",
		source, hash[:16], name, base, data).Scan(&id)
	return id, err
}

// encodeFile returns the data of a file's row, and the base if it was worth using.
func encodeFile(ctx context.Context, tx querier, base sql.NullInt64, content string) ([]byte, sql.NullInt64, error) {
	baseContent, err := getFile(ctx, tx, base)
	if err != nil {
		return nil, base, err
	}
	data := delta(baseContent, content)
	if len(data) > len(content)/3 {
		data, base = []byte(content), sql.NullInt64{}
	}
	return compressor().EncodeAll(data, nil), base, nil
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
	if base == nil {
		text, err := unpackBase(data)
		if err != nil {
			return "", fmt.Errorf("%w: %w", errDamaged, err)
		}
		return text, nil
	}
	baseText, baseErr := unpackBase(base)
	steps, err := decompressor().DecodeAll(data, nil)
	if err := errors.Join(baseErr, err); err != nil {
		return "", fmt.Errorf("%w: %w", errDamaged, err)
	}
	return applyDelta(baseText, steps)
}

// sweepFiles removes the files that nothing uses. Those that were kept as
// differences from such a file get another base, so that none of it is left.
func sweepFiles(ctx context.Context, tx *sql.Tx) error {
	const unused = `id NOT IN (SELECT file FROM threads WHERE file IS NOT NULL
		UNION SELECT merged_file FROM threads WHERE merged_file IS NOT NULL UNION SELECT file FROM additions UNION SELECT file FROM stubs)`
	if err := sweepWorlds(ctx, tx); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "DELETE FROM files WHERE base IS NOT NULL AND "+unused); err != nil {
		return err
	}
	type file struct{ id, base sql.NullInt64 }
	orphans, err := collect(stream(ctx, tx, func(rows *sql.Rows) (f file, err error) {
		err = rows.Scan(&f.id, &f.base)
		return f, err
	}, "SELECT id, base FROM files WHERE base IN (SELECT id FROM files WHERE "+unused+") ORDER BY base, id"))
	if err != nil {
		return err
	}
	var heir sql.NullInt64
	for i, orphan := range orphans {
		if i > 0 && orphan.base != orphans[i-1].base {
			heir = sql.NullInt64{}
		}
		content, err := getFile(ctx, tx, orphan.id)
		if err != nil {
			return err
		}
		data, base, err := encodeFile(ctx, tx, heir, content)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, "UPDATE files SET base = ?, data = ? WHERE id = ?", base, data, orphan.id); err != nil {
			return err
		}
		if !base.Valid {
			heir = orphan.id
		}
	}
	_, err = tx.ExecContext(ctx, "DELETE FROM files WHERE "+unused)
	return err
}

// delta describes content as steps of three numbers and some bytes: copy this
// many bytes of base, skip this many, and insert this many, which follow.
func delta(base, content string) []byte {
	var out []byte
	for _, e := range diff.Steps(base, content) {
		for _, size := range []int{e.Keep, e.Drop, len(e.Add)} {
			out = binary.AppendUvarint(out, uint64(size))
		}
		out = append(out, e.Add...)
	}
	return out
}

func applyDelta(base string, steps []byte) (string, error) {
	var edits []diff.Step
	for len(steps) > 0 {
		var sizes [3]int
		for i := range sizes {
			value, n := binary.Uvarint(steps)
			if n <= 0 || value >= 1<<31 {
				return "", errDamaged
			}
			sizes[i], steps = int(value), steps[n:]
		}
		if sizes[2] > len(steps) {
			return "", errDamaged
		}
		edits, steps = append(edits, diff.Step{Keep: sizes[0], Drop: sizes[1], Add: string(steps[:sizes[2]])}), steps[sizes[2]:]
	}
	content, ok := diff.Apply(base, edits)
	if !ok {
		return "", errDamaged
	}
	return content, nil
}
