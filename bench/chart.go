package main

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// label names the line of the chart that a result is on, if any.
func (r result) label() string {
	switch {
	case r.Table == "search" && r.Variant == "":
		return r.question()
	case r.Table == "joins":
		return fmt.Sprintf("%s, %s %s", r.Workload, r.Mode, r.Query)
	case r.Table == "others" && !strings.HasPrefix(r.Peer, "gonum"):
		return fmt.Sprintf("%s (%s)", r.question(), r.Peer)
	case r.Table == "growth":
		return "growing to a million points"
	case r.Table == "wide":
		return fmt.Sprintf("all operations, other data, %d items", r.Items)
	}
	return ""
}

// chart draws every ratio on a logarithmic scale, with the losses in red.
func chart(results []result, path string) error {
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.label() == "" })
	order := []string{"search", "joins", "others", "growth", "wide"}
	slices.SortStableFunc(results, func(a, b result) int { return slices.Index(order, a.Table) - slices.Index(order, b.Table) })
	lines := groups(results, result.label)
	slices.Reverse(lines)

	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.Title.Text = "How many times faster nearby is than the fastest peer, on one thread"
	p.Title.Padding, p.X.Scale = 8, plot.LogScale{}
	var labels []string
	points := map[string]plotter.XYs{}
	for y, line := range lines {
		labels = append(labels, line[0].label())
		for _, r := range line {
			series, at := "other", plotter.XY{X: float64(r.Ratio), Y: float64(y)}
			if r.Table == "search" {
				series, at.Y = r.Mode, at.Y+map[string]float64{"single": 0.17, "batch": -0.17}[r.Mode]
			}
			if r.Ratio < 1 {
				series = "a loss"
			}
			points[series] = append(points[series], at)
			if r.Target > 0 {
				points["target"] = append(points["target"], plotter.XY{X: r.Target, Y: at.Y})
			}
		}
	}
	p.NominalY(labels...)
	var ticks plot.ConstantTicks
	for power := -3; power <= 6; power++ {
		ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: figure(math.Pow10(power)).String() + "×"})
	}
	p.X.Tick.Marker = ticks
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{235}, color.Gray{215}
	p.Add(grid, &plotter.Line{
		XYs:       plotter.XYs{{X: 1, Y: -0.7}, {X: 1, Y: float64(len(lines)) - 0.3}},
		LineStyle: plotter.DefaultLineStyle,
	})
	for _, series := range []struct {
		name string
		draw.GlyphStyle
	}{
		{"single", draw.GlyphStyle{Color: color.NRGBA{0, 114, 178, 255}, Radius: 3, Shape: draw.CircleGlyph{}}},
		{"batch", draw.GlyphStyle{Color: color.NRGBA{0, 158, 115, 255}, Radius: 3, Shape: draw.BoxGlyph{}}},
		{"other", draw.GlyphStyle{Color: color.NRGBA{70, 70, 110, 150}, Radius: 3, Shape: draw.CircleGlyph{}}},
		{"a loss", draw.GlyphStyle{Color: color.NRGBA{213, 40, 0, 200}, Radius: 3, Shape: draw.CircleGlyph{}}},
		{"target", draw.GlyphStyle{Color: color.Black, Radius: 2.5, Shape: draw.PlusGlyph{}}},
	} {
		if points[series.name] != nil {
			scatter := &plotter.Scatter{XYs: points[series.name], GlyphStyle: series.GlyphStyle}
			p.Add(scatter)
			p.Legend.Add(series.name, scatter)
		}
	}
	p.Legend.Top, p.Y.Label.Text = true, " " // a margin
	p.X.Min, p.X.Max = p.X.Min/1.3, p.X.Max*1.3
	return p.Save(10*vg.Inch, vg.Length(len(lines)+3)*17, path)
}
