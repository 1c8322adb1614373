package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/partition"
)

// partitionCommand is the door to package partition, for an engine such as Spark.
type partitionCommand struct {
	Plan  planCommand  `cmd:"" help:"Write a plan, in JSON, from a sample of each table."`
	Count countCommand `cmd:"" help:"If the plan needs_counts, turn some rows of the right table, or the only one, into a block of counts."`
	Weigh weighCommand `cmd:"" help:"Turn all blocks of counts into one block, whose data is the finished plan."`
	Route routeCommand `cmd:"" help:"Turn some rows of a table into blocks."`
	Reach reachCommand `cmd:"" help:"If the plan needs_reach, turn the blocks of some cells into those for join."`
	Join  cellsCommand `cmd:"" help:"Turn the blocks of some cells into pairs. If the plan needs_merge, keep the first k of each left id."`
}

func (*partitionCommand) Help() string {
	return `These steps are for an engine that spreads a join over many machines, as nearby.spark does in Python.
Rows, blocks and pairs are Arrow streams on standard input and output. A table's first column has its ids.
Between two steps, the engine brings the blocks together by cell, and sorts each cell's by kind.`
}

type planCommand struct {
	Left  string `arg:"" help:"A random sample of the left table."`
	Right string `arg:"" optional:"" help:"One of the right table. Without it, the left is joined with itself."`

	Rows         []int64    `required:"" placeholder:"N" help:"The rows of each whole table."`
	Cells        int        `default:"1" placeholder:"N" help:"Make about so many cells, or more."`
	CellMemory   int64      `default:"1000" placeholder:"MB" help:"What each later step may use."`
	Goal         queryFlags `embed:"" set:"k=1"`
	RightColumns []string   `placeholder:"A,B" help:"The columns of <right>, if they are named otherwise."`
	Flags        dataFlags  `embed:""`
}

// A savedPlan is all that the later steps know.
type savedPlan struct {
	Cells       int     `json:"cells"`
	Regions     int     `json:"regions"`
	Copies      float64 `json:"copies"`
	NeedsCounts bool    `json:"needs_counts"`
	NeedsReach  bool    `json:"needs_reach"`
	NeedsMerge  bool    `json:"needs_merge"`

	Flags    input.Flags     `json:"flags"`
	Recipe   input.Recipe    `json:"recipe"`
	Readings []input.Reading `json:"readings"` // by side
	TextIDs  bool            `json:"text_ids"`
	Memory   int64           `json:"memory"`
	Layout   []byte          `json:"layout"`
}

const (
	megabyte = 1e6
	// processMemory is what a step takes outside the collector's count, mostly for its code.
	processMemory = 25 * megabyte
	// streamMemory is for the batches that it reads and writes, and the hits of a join.
	streamMemory = 15 * megabyte
	// minCellMemory leaves the items as much as those.
	minCellMemory = 2 * (processMemory + streamMemory)
	maxCellMemory = 1e15
)

func (c *planCommand) Run(out *output) error {
	flags, paths := c.Flags, paths(c.Left, c.Right)
	switch {
	case len(c.Rows) != len(paths):
		return errors.New("--rows takes one number for each sample")
	case c.Cells < 1:
		return fmt.Errorf("--cells is %d, but must be at least 1", c.Cells)
	case c.CellMemory < minCellMemory/megabyte || c.CellMemory > maxCellMemory/megabyte:
		return fmt.Errorf("--cell-memory is %d, but counts megabytes, of which a cell needs at least %v", c.CellMemory, minCellMemory/megabyte)
	case c.Flags.Index != "":
		return errors.New("each cell chooses its own structure; leave --index out")
	case c.RightColumns != nil:
		flags.Columns = c.RightColumns
	}
	return flags.run(out, outputFlags{}, paths, len(paths)-1, func(r runner) error { return r.plan(c) })
}

func (j *job[T]) plan(c *planCommand) error {
	if err := c.Goal.check(j.Metric); err != nil {
		return err
	}
	saved := savedPlan{Flags: c.Flags.Read, Memory: c.CellMemory * megabyte}
	task := partition.Job[T]{Metric: j.Measure, Query: c.Goal.query(1), Cells: c.Cells, Memory: saved.Memory - processMemory - streamMemory}
	data, err := j.sample(j.Data, c.Rows[len(c.Rows)-1])
	if err != nil {
		return err
	}
	task.Left = data
	saved.Readings = []input.Reading{j.Data.Reading()}
	if c.Right != "" {
		left, err := j.Other(c.Flags.Columns, false)
		if err != nil {
			return err
		}
		task.Right = &data
		task.Left, err = j.sample(left, c.Rows[0])
		if err != nil {
			return err
		}
		saved.Readings = []input.Reading{left.Reading(), j.Data.Reading()}
	}
	plan, err := partition.NewPlan[int64](task) // which is the same for any type of id
	if err != nil {
		return err
	}
	saved.Layout, err = plan.MarshalBinary()
	if err != nil {
		return err
	}
	ids := j.Data.Columns[0].Type
	saved.TextIDs = ids == nil || !arrow.IsInteger(ids.ID())
	saved.Recipe = j.Recipe
	saved.Cells = plan.Cells()
	saved.Regions = plan.Regions()
	saved.Copies = plan.Copies()
	saved.NeedsCounts = j.NeedsCounts()
	saved.NeedsReach = plan.NeedsReach()
	saved.NeedsMerge = plan.NeedsMerge()
	return json.NewEncoder(j.out).Encode(saved)
}

// sample reads a sample of a table with so many rows, and names a bad item by its id.
func (j *job[T]) sample(f *input.File, rows int64) (s partition.Sample[T], err error) {
	b, err := j.ReadAll(f)
	if err != nil {
		return s, err
	}
	_, err = metric.TraitsOf(j.Measure).Pack(b.Items)
	if bad, ok := errors.AsType[*bnb.ItemError](err); ok && len(b.Columns) > 0 {
		err = fmt.Errorf("id %s: %w", b.Cell(b.Row(bad.Items[0]), 0).Text, bad.Err)
	}
	share := float64(len(b.Items)) / float64(b.Rows)
	return partition.Sample[T]{Items: b.Items, Of: int64(share * float64(rows))}, f.Blame(err)
}
