package main

import (
	"errors"
	"os"

	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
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
	if c.Output == "-" && console.IsTerminal(os.Stdout) {
		return errors.New("an index is not text; give -o a file")
	}
	return c.Flags.run(out, outputFlags{Output: c.Output}, []string{c.Data}, 0, runner.build)
}

func (j *job[T]) build() error {
	x, rows, err := j.Index(j.Data)
	if err != nil {
		return err
	}
	j.Stage("saving")
	return j.Save(j.out, x, rows)
}
