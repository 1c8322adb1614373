package main

import (
	"fmt"

	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
)

type buildCommand struct {
	Data   string    `arg:"" help:"A file, or - for standard input."`
	Output string    `short:"o" required:"" placeholder:"FILE" help:"The index to write."`
	Flags  dataFlags `embed:""`
}

func (*buildCommand) Help() string {
	return `The saved index remembers its metric, columns and rows.

Examples:

  nearby build embeddings.npy --metric cosine -o embeddings.nearby
  nearby search embeddings.nearby --queries questions.npy -k 5`
}

func (c *buildCommand) Run(out *output) error {
	old := input.Regular(c.Output)
	switch {
	case input.HasDataEnding(c.Output):
		return fmt.Errorf("%s is a name for data, but build writes an index; end it in .nearby", c.Output)
	case c.Output != "-" && old != nil && old.Size() > 0 && !input.IsIndex(c.Output):
		return fmt.Errorf("%s exists and is no index; remove it, or give another name", c.Output)
	}
	return c.Flags.run(out, outputFlags{Output: c.Output, index: true}, []string{c.Data}, 0, runner.build)
}

func (j *job[T]) build() error {
	x, rows, err := j.Index(j.Data)
	if err != nil {
		return err
	}
	j.Stage("saving")
	return j.Save(j.out, x, rows)
}
