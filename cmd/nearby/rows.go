package main

import (
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/index/join"
)

// A side is the rows of one file in the results: their ids, and their other fields.
type side struct {
	*input.Sheet
	prefix string // of its columns
	id     int    // the column of the user's ids, or -1
}

// side finds the column that --id names. A plain list or an array has none, and its rows are counted.
func (o *output) side(prefix string, rows *input.Sheet) (s side, err error) {
	s = side{rows, prefix, -1}
	names, file := o.flags.ID, rows.File()
	if names == nil {
		return s, nil
	}
	id, err := rows.Find(names[min(file.Which, len(names)-1)])
	if err == nil {
		s.id = id
	} else if !file.Lines && len(rows.Columns) > 0 {
		return s, err
	}
	return s, nil
}

// idColumn returns the column for writeID.
func (s side) idColumn(name string) []report.Column {
	if s.id < 0 {
		return report.Ints(s.prefix + name)
	}
	columns := report.Fields("", s.Columns[s.id:s.id+1])
	columns[0].Name = s.prefix + name
	return columns
}

// fields returns the columns for writeFields.
func (s side) fields() []report.Column {
	columns := report.Fields(s.prefix, s.Columns)
	if s.id < 0 {
		return columns
	}
	return slices.Delete(columns, s.id, s.id+1)
}

func (s side) writeID(w *report.Writer, row int) {
	if s.id < 0 {
		w.Int(s.First + row)
	} else {
		w.Cell(s.Cell(row, s.id))
	}
}

func (s side) writeFields(w *report.Writer, row int) { s.Write(w, row, s.id) }

// pairs are results that match the rows of one side with those of another.
type pairs struct{ left, right side }

// pairs starts such results. Each side's columns get a prefix.
func (o *output) pairs(left string, leftRows *input.Sheet, right string, rightRows *input.Sheet) (p pairs, _ *report.Writer, err error) {
	p.left, err = o.side(left, leftRows)
	if err != nil {
		return p, nil, err
	}
	p.right, err = o.side(right, rightRows)
	if err != nil {
		return p, nil, err
	}
	w, err := o.table(p.left.idColumn("id"), p.right.idColumn("id"), report.Floats("distance"), p.left.fields(), p.right.fields())
	return p, w, err
}

// writeMatch writes the rows of a pair of items, one from each side.
func (p *pairs) writeMatch(w *report.Writer, pair join.Pair) {
	p.writeRows(w, p.left.Row(pair.Left), p.right.Row(pair.Right), pair.Distance)
}

// writeRows writes a row of each side, with their distance or score.
func (p *pairs) writeRows(w *report.Writer, row, match int, measure float64) {
	p.left.writeID(w, row)
	p.right.writeID(w, match)
	w.Float(measure)
	p.left.writeFields(w, row)
	p.right.writeFields(w, match)
	w.End()
}

// writeLone writes a left row that has no match.
func (p *pairs) writeLone(w *report.Writer, row int) {
	p.left.writeID(w, row)
	w.None()
	w.None()
	p.left.writeFields(w, row)
	w.End()
}
