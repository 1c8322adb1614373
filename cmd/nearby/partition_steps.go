package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/shuffle"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/partition"
	"github.com/nearby-go/nearby/sets"
)

type stepFlags struct {
	Plan string `arg:"" help:"The file that plan wrote."`
}

type (
	countCommand struct{ stepFlags }
	weighCommand struct{ stepFlags }
	reachCommand struct{ stepFlags }
	cellsCommand struct{ stepFlags }
	routeCommand struct {
		stepFlags
		Side string `enum:"left,right" default:"left" help:"The table that the rows are of."`
	}
)

// load returns the plan, and a job that reads standard input by its recipe.
func (f stepFlags) load(out *output) (*savedPlan, *input.Job, error) {
	text, err := os.ReadFile(f.Plan)
	if err != nil {
		return nil, nil, err
	}
	var saved savedPlan
	if json.Unmarshal(text, &saved) != nil || len(saved.Readings) == 0 || saved.Memory < minCellMemory {
		return nil, nil, fmt.Errorf("%s is not what nearby partition plan writes", f.Plan)
	}
	debug.SetMemoryLimit(saved.Memory - processMemory)
	files, err := saved.Flags.Files(out.console, []string{"-"})
	return &saved, files.Resume(saved.Recipe), err
}

// run gives a step the steps for the plan's types of id and item.
func (f stepFlags) run(out *output, step func(steps) error) error {
	saved, j, err := f.load(out)
	if err != nil {
		return err
	}
	if j.NeedsCounts() {
		return errors.New("the plan needs counts; run count and weigh first")
	}
	runnerOf, err := suggest.Choose("metric", j.Metric, metrics)
	if err != nil {
		return err
	}
	s, err := runnerOf(j, out).steps(saved)
	if err != nil {
		return err
	}
	return step(s)
}

func (c *routeCommand) Run(out *output) error {
	side := map[string]partition.Side{"left": partition.Left, "right": partition.Right}[c.Side]
	return c.run(out, func(s steps) error { return s.route(side) })
}

func (c *reachCommand) Run(out *output) error { return c.run(out, steps.reach) }
func (c *cellsCommand) Run(out *output) error { return c.run(out, steps.join) }

func (c *countCommand) Run(out *output) error {
	saved, j, err := c.load(out)
	if err != nil {
		return err
	}
	f, err := j.Part(saved.Readings[len(saved.Readings)-1])
	if err != nil {
		return err
	}
	counts, err := j.Count(f)
	if err != nil {
		return err
	}
	return writeBlock(counts.MarshalBinary())
}

func (c *weighCommand) Run(out *output) error {
	saved, _, err := c.load(out)
	if err != nil {
		return err
	}
	var total, counts sets.TFIDF[string]
	for block, err := range shuffle.Blocks(os.Stdin) {
		if err == nil {
			err = counts.UnmarshalBinary(block.Data)
		}
		if err != nil {
			return err
		}
		total.Merge(&counts)
	}
	saved.NeedsCounts = false
	saved.Recipe.Weights, err = total.MarshalBinary()
	if err != nil {
		return err
	}
	return writeBlock(json.Marshal(saved))
}

// writeBlock writes some data as the only block, unless it came with an error.
func writeBlock(data []byte, err error) error {
	if err != nil {
		return err
	}
	return shuffle.WriteBlocks(os.Stdout, func(emit func(partition.Block) error) error { return emit(partition.Block{Data: data}) })
}

// steps are those that depend on the types of the ids and the items.
type steps interface {
	route(partition.Side) error
	reach() error
	join() error
}

type stepsOf[K partition.ID, T any] struct {
	*input.Loader[T]
	readings []input.Reading
	plan     *partition.Plan[K, T]
	parseID  func(string) (K, error)
}

func (j *job[T]) steps(saved *savedPlan) (steps, error) {
	if saved.TextIDs {
		return newSteps(j.Loader, saved, func(id string) (string, error) { return strings.Clone(id), nil })
	}
	return newSteps(j.Loader, saved, func(id string) (int64, error) { return strconv.ParseInt(id, 10, 64) })
}

func newSteps[K partition.ID, T any](l *input.Loader[T], saved *savedPlan, parseID func(string) (K, error)) (steps, error) {
	plan, err := partition.LoadPlan[K](saved.Layout, l.Measure)
	return &stepsOf[K, T]{l, saved.Readings, plan, parseID}, err
}

// routedRows are read at a time: enough to keep all cores at work on their tokens.
const routedRows = 1024

// errStopped ends the reading of rows when routing has an error of its own.
var errStopped = errors.New("stopped")

func (s *stepsOf[K, T]) route(side partition.Side) error {
	if int(side) >= len(s.readings) {
		return errors.New("the plan has no right table")
	}
	f, err := s.Part(s.readings[side])
	if err != nil {
		return err
	}
	f.Name = fmt.Sprintf("a part of the %v table", side)
	var readErr error
	rows := func(yield func(K, T) bool) {
		readErr = s.Stream(f, routedRows, false, func(b *input.Batch[T]) error {
			for i, item := range b.Items {
				id, err := s.idOf(&b.Sheet, b.Row(i))
				if err != nil {
					return f.Blame(err)
				}
				if !yield(id, item) {
					return errStopped
				}
			}
			return nil
		})
	}
	return shuffle.WriteBlocks(os.Stdout, func(emit func(partition.Block) error) error {
		err := s.plan.Route(side, rows, emit)
		return cmp.Or(err, readErr)
	})
}

func (s *stepsOf[K, T]) idOf(rows *input.Sheet, row int) (id K, err error) {
	cell := rows.Cell(row, 0)
	if cell.Kind == table.Null {
		return id, errors.New("a row has no id; give each row its own")
	}
	id, err = s.parseID(cell.Text)
	if err != nil {
		return id, fmt.Errorf("the id %q is not a whole number of 64 bits, as those of the sample are", cell.Text)
	}
	return id, nil
}

func (s *stepsOf[K, T]) reach() error {
	return shuffle.WriteBlocks(os.Stdout, func(emit func(partition.Block) error) error {
		return s.plan.Reach(context.Background(), shuffle.Blocks(os.Stdin), emit)
	})
}

func (s *stepsOf[K, T]) join() error {
	return shuffle.WritePairs(os.Stdout, func(emit func(partition.Pair[K]) error) error {
		return s.plan.Join(context.Background(), shuffle.Blocks(os.Stdin), emit)
	})
}
