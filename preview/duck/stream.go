package duck

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"lookback/engines"
)

// Stream runs a query whose columns are text, one for each of the given columns, and returns its rows in order.
// The driver would hold a whole result in memory, so the rows come through a temporary file.
func (w *Work) Stream(ctx context.Context, columns []engines.Column, query string) (engines.Rows, error) {
	path := w.File(".csv")
	_, err := w.Exec(ctx, "COPY ("+query+") TO "+Literal(path)+` (FORMAT csv, HEADER false, FORCE_QUOTE *, NEW_LINE E'\n')`)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &fileRows{ctx: ctx, columns: columns, file: file, in: bufio.NewReaderSize(file, 1<<20)}, nil
}

// fileRows reads CSV in which every value is quoted and NULL is nothing. encoding/csv cannot tell those apart.
type fileRows struct {
	ctx     context.Context
	columns []engines.Column
	file    *os.File
	in      *bufio.Reader
	row     []engines.Cell
	text    []byte
	err     error
}

func (r *fileRows) Columns() []engines.Column { return r.columns }
func (r *fileRows) Row() []engines.Cell       { return r.row }
func (r *fileRows) Err() error                { return r.err }
func (r *fileRows) Close() error              { return errors.Join(r.file.Close(), removeIfThere(r.file.Name())) }

func (r *fileRows) Next() bool {
	if _, err := r.in.Peek(1); r.err != nil || errors.Is(err, io.EOF) {
		return false
	}
	r.row, r.err = r.row[:0], r.ctx.Err()
	for r.err == nil && len(r.row) < len(r.columns) {
		var cell engines.Cell
		cell, r.err = r.field()
		r.row = append(r.row, cell)
	}
	return r.err == nil
}

// field reads one value and the separator after it.
func (r *fileRows) field() (engines.Cell, error) {
	first, err := r.in.ReadByte()
	if err != nil || first != '"' {
		return engines.Null, err
	}
	r.text = r.text[:0]
	for {
		part, err := r.in.ReadSlice('"')
		r.text = append(r.text, part...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			return engines.Null, err
		}
		if next, err := r.in.ReadByte(); err != nil || next != '"' {
			return engines.Text(string(r.text[:len(r.text)-1])), err
		}
	}
}

// OnClose returns rows that also call release when they are closed.
func OnClose(rows engines.Rows, release func()) engines.Rows {
	return releasingRows{Rows: rows, release: release}
}

type releasingRows struct {
	engines.Rows
	release func()
}

func (r releasingRows) Close() error {
	defer r.release()
	return r.Rows.Close()
}
