package grid

import (
	"context"

	"lookback/gui/task"
	"lookback/gui/words"
)

const (
	pageCells   = 20_000
	maxPageRows = 1000
	minPageRows = 128
	// keptPages is how many pages either side of those in sight stay in memory.
	keptPages = 3
)

// Pager feeds a grid from a source that is too large or too slow to hold. It reads the pages in sight, then the
// next, one at a time, and forgets those far away.
type Pager[R any] struct {
	// OnError is told of a page that could not be read. No more are read after it.
	OnError func(error)
	// OnPage is told when a page has arrived.
	OnPage func()

	runner *task.Runner
	grid   *Grid
	fetch  Fetch[R]
	size   int64
	pages  map[int64][]R
	slot   task.Slot
	// reading is the page that slot is waiting for.
	reading int64
}

// Fetch reads some rows, in the background.
type Fetch[R any] func(ctx context.Context, offset, limit int64) ([]R, error)

// PageSize is how many rows of a given width are read at once.
func PageSize(columns int) int64 {
	return int64(max(minPageRows, min(maxPageRows, pageCells/max(1, columns))))
}

// NewPager makes a pager with no source yet.
func NewPager[R any](runner *task.Runner, g *Grid, onError func(error)) *Pager[R] {
	p := &Pager[R]{OnError: onError, runner: runner, grid: g, size: 1}
	g.OnVisible = p.want
	return p
}

// Use changes the source. first is its first page, of PageSize(columns) rows.
func (p *Pager[R]) Use(fetch Fetch[R], columns int, first []R) {
	p.slot.Drop()
	p.fetch, p.size, p.pages = fetch, PageSize(columns), map[int64][]R{0: first}
}

// Close stops reading, and forgets every page.
func (p *Pager[R]) Close() { p.Use(nil, 0, nil) }

// Row gives a row if its page has arrived.
func (p *Pager[R]) Row(row int64) (found R, ok bool) {
	if page := p.pages[row/p.size]; row >= 0 && row%p.size < int64(len(page)) {
		return page[row%p.size], true
	}
	return found, false
}

func (p *Pager[R]) want(first, count int64) {
	if p.fetch == nil || count == 0 {
		return
	}
	low, high := first/p.size, (first+count-1)/p.size
	for page := range p.pages {
		if page < low-keptPages || page > high+keptPages {
			delete(p.pages, page)
		}
	}
	if p.slot.Busy() && p.reading >= low-1 && p.reading <= high+1 {
		return
	}
	for page := low; page <= high; page++ {
		if p.read(page) {
			return
		}
	}
	_ = p.read((first+count+p.size/2)/p.size) || p.read(max(0, first-p.size/2)/p.size)
}

// read starts to read a page, and says whether it had to.
func (p *Pager[R]) read(page int64) bool {
	if _, has := p.pages[page]; has || page*p.size >= p.grid.rows {
		return false
	}
	fetch, size := p.fetch, p.size
	p.reading = page
	task.Latest(p.runner, &p.slot, words.T("Reading"), func(ctx context.Context) ([]R, error) { return fetch(ctx, page*size, size) }, func(rows []R, err error) {
		if err != nil {
			p.fetch = nil
			p.OnError(err)
			return
		}
		p.pages[page] = rows
		if p.grid.Refresh(); p.OnPage != nil {
			p.OnPage()
		}
	})
	return true
}
