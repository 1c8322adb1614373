package partition

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/perm"
)

// A cell holds its residents, and a batch of its visitors at a time.
type cell[K ID, T any] struct {
	plan   *Plan[K, T]
	search func(c *cell[K, T], from records[K, T], as role) error

	kind    int           // of the last block
	pending records[K, T] // read, and not yet dealt with
	held    int64         // the footprint of the pending visitors
	staying int           // how many of the pending residents are no visitors; they are first

	ids   []K             // of the residents, ascending
	index *index.Index[T] // of the residents, in that order; nil until all have come
}

// eachCell reads the blocks of any number of cells. When a cell has all its residents,
// it passes them and then each batch of visitors to search, by role.
func (p *Plan[K, T]) eachCell(blocks iter.Seq2[Block, error], search func(*cell[K, T], records[K, T], role) error) error {
	var c *cell[K, T]
	current := -1
	begun := make([]bool, p.Count)
	for b, err := range blocks {
		if err != nil {
			return err
		}
		if b.Cell < 0 || b.Cell >= p.Count {
			return errDamaged
		}
		if begun[b.Cell] && (b.Cell != current || b.Kind < c.kind) {
			return fmt.Errorf("the blocks of cell %d are out of order; sort them by cell and kind", b.Cell)
		}
		if b.Cell != current {
			if err := c.finish(); err != nil {
				return err
			}
			c = &cell[K, T]{plan: p, search: search}
			current = b.Cell
			begun[current] = true
		}
		if err := c.read(b); err != nil {
			return err
		}
	}
	return c.finish()
}

func (c *cell[K, T]) read(b Block) error {
	rs, err := c.plan.decode(b)
	if err != nil {
		return err
	}
	if err := c.advance(b.Kind); err != nil {
		return err
	}
	c.pending.add(rs)
	if b.Kind != visitors {
		return nil
	}
	c.held += rs.footprint()
	if c.held < visitorRoom(c.plan.Memory) {
		return nil
	}
	return c.receiveVisitors()
}

func (c *cell[K, T]) finish() error {
	if c == nil {
		return nil
	}
	return c.advance(kinds)
}

// advance deals with the kinds of block that come before one.
func (c *cell[K, T]) advance(kind int) (err error) {
	for ; c.kind < kind && err == nil; c.kind++ {
		switch c.kind {
		case leftIDs, rightIDs:
			err = c.checkIDs(Side(c.kind - leftIDs))
		case residents:
			c.staying = len(c.pending.ids)
		case visitingResidents:
			err = c.settleResidents()
		case visitors:
			err = c.receiveVisitors()
		}
	}
	return err
}

// take returns the pending records, and forgets them.
func (c *cell[K, T]) take() records[K, T] {
	rs := c.pending
	c.pending = records[K, T]{}
	c.held = 0
	return rs
}

func (c *cell[K, T]) checkIDs(side Side) error {
	ids := c.take().ids
	slices.Sort(ids)
	for i := 1; i < len(ids); i++ {
		if ids[i] == ids[i-1] {
			return fmt.Errorf("two rows of the %v table have the id %v; give each row its own", side, ids[i])
		}
	}
	return nil
}

// settleResidents indexes the residents in the order of their ids, so that ties go to the lower.
func (c *cell[K, T]) settleResidents() (err error) {
	rs := c.take()
	order := perm.Identity[int32](len(rs.ids))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(rs.ids[a], rs.ids[b]) })
	c.ids = perm.Gather(rs.ids, order)
	c.index, err = nearby.New(perm.Gather(rs.items, order), c.plan.metric)
	if err != nil {
		return blame(err, c.ids)
	}
	if err := c.search(c, records[K, T]{ids: rs.ids[:c.staying], items: rs.items[:c.staying]}, resident); err != nil {
		return err
	}
	visiting := records[K, T]{ids: rs.ids[c.staying:], items: rs.items[c.staying:]}
	if len(rs.reaches) > 0 {
		visiting.reaches = rs.reaches[c.staying:]
	}
	return c.search(c, visiting, both)
}

func (c *cell[K, T]) receiveVisitors() error { return c.search(c, c.take(), visitor) }

// blame gives the ids of the items that an error blames by their places in a list.
func blame[K ID](err error, ids []K) error {
	blamed, ok := errors.AsType[*bnb.ItemError](err)
	if !ok {
		return err
	}
	names := make([]string, len(blamed.Items))
	for i, item := range blamed.Items {
		names[i] = fmt.Sprint("id ", ids[item])
	}
	return fmt.Errorf("%s: %w", strings.Join(names, " and "), blamed.Err)
}
