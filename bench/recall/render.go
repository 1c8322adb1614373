package main

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// find returns the zero point for a recall that an index does not reach.
func find(points []point, workload, index string, asked float64) point {
	for _, p := range points {
		if p.Workload == workload && p.Index == index && p.Asked == asked {
			return p
		}
	}
	return point{}
}

func (p point) times() string { return fmt.Sprintf("%.0f / %.0f", p.Single, p.Batch) }

// table compares our times with those of the faster peer.
func table(points []point) string {
	var out strings.Builder
	out.WriteString("| Workload | Asked | Found | nearby, µs | IVF-PQ, µs | HNSW, µs | Ratio |\n| --- | --- | --- | --- | --- | --- | --- |\n")
	for _, name := range workloads {
		for _, recall := range recalls {
			ours, ivf, hnsw := find(points, name, "nearby", recall), find(points, name, "IVF-PQ", recall), find(points, name, "HNSW", recall)
			fmt.Fprintf(&out, "| %s | %v | %.3f | %s | %s | %s | %.1f / %.1f |\n", name, recall, ours.Recall, ours.times(), ivf.times(), hnsw.times(),
				min(ivf.Single, hnsw.Single)/ours.Single, min(ivf.Batch, hnsw.Batch)/ours.Batch)
		}
		fmt.Fprintf(&out, "| %s | exact | 1 | %s | | | |\n", name, find(points, name, "nearby", 1).times())
	}
	out.WriteString("\n| Build, seconds | nearby | IVF-PQ | HNSW |\n| --- | --- | --- | --- |\n")
	for _, name := range workloads {
		build := func(index string) float64 { return find(points, name, index, recalls[0]).Build }
		fmt.Fprintf(&out, "| %s | %.1f | %.1f | %.0f |\n", name, build("nearby"), build("IVF-PQ"), build("HNSW"))
	}
	return out.String()
}

func render(points []point, docs string) error {
	path := filepath.Join(docs, "benchmarks.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	const open = "<!-- recall -->\n"
	page = regexp.MustCompile("(?s)"+open+".*?<!-- end -->").ReplaceAllLiteral(page, []byte(open+table(points)+"<!-- end -->"))
	return errors.Join(os.WriteFile(path, page, 0o666), chart(points, filepath.Join(docs, "recall.png")))
}

var blue = color.NRGBA{0, 114, 178, 255}

var allSeries = []struct {
	name, index string
	asked       []float64
	style       draw.GlyphStyle
}{
	{"nearby", "nearby", recalls, draw.GlyphStyle{Color: blue, Radius: 3, Shape: draw.CircleGlyph{}}},
	{"nearby, exact", "nearby", []float64{1}, draw.GlyphStyle{Color: blue, Radius: 4, Shape: draw.RingGlyph{}}},
	{"FAISS IVF-PQ", "IVF-PQ", recalls, draw.GlyphStyle{Color: color.NRGBA{213, 94, 0, 255}, Radius: 3, Shape: draw.BoxGlyph{}}},
	{"FAISS HNSW", "HNSW", recalls, draw.GlyphStyle{Color: color.NRGBA{0, 158, 115, 255}, Radius: 4, Shape: draw.PyramidGlyph{}}},
}

// chart draws a panel for each workload, three to a row, and then the legend.
func chart(points []point, path string) error {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	var plots []*plot.Plot
	key := plot.New()
	key.HideAxes()
	key.Legend.Top, key.Legend.Left = true, true
	for _, name := range workloads {
		plots = append(plots, panel(points, name))
	}
	for _, series := range allSeries {
		key.Legend.Add(series.name, &plotter.Scatter{GlyphStyle: series.style})
	}
	plots = append(plots, key)
	const columns = 3
	for len(plots)%columns != 0 {
		plots = append(plots, nil)
	}
	grid := slices.Collect(slices.Chunk(plots, columns))
	picture := vgimg.New(12*vg.Inch, 7*vg.Inch)
	tiles := draw.Tiles{Rows: len(grid), Cols: columns, PadX: 20, PadY: 14, PadTop: 6, PadRight: 14, PadLeft: 6, PadBottom: 6}
	for row, canvases := range plot.Align(grid, tiles, draw.New(picture)) {
		for column, canvas := range canvases {
			if p := grid[row][column]; p != nil {
				p.Draw(canvas)
			}
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = vgimg.PngCanvas{Canvas: picture}.WriteTo(file)
	return errors.Join(err, file.Close())
}

func panel(points []point, workload string) *plot.Plot {
	p := plot.New()
	p.Title.Text = workload
	p.X.Label.Text = "µs for a single query"
	p.Y.Label.Text = "recall"
	p.X.Scale = plot.LogScale{}
	var ticks plot.ConstantTicks
	for _, micros := range []float64{10, 20, 50, 100, 200, 500, 1000, 2000, 5000} {
		ticks = append(ticks, plot.Tick{Value: micros, Label: fmt.Sprint(micros)})
	}
	p.X.Tick.Marker = ticks
	p.Add(plotter.NewGrid())
	for _, series := range allSeries {
		var curve plotter.XYs
		for _, asked := range series.asked {
			if at := find(points, workload, series.index, asked); at.Single > 0 {
				curve = append(curve, plotter.XY{X: at.Single, Y: cmp.Or(at.Recall, asked)}) // a peer reaches at least that
			}
		}
		marks := &plotter.Scatter{XYs: curve, GlyphStyle: series.style}
		p.Add(&plotter.Line{XYs: curve, LineStyle: draw.LineStyle{Color: series.style.Color, Width: 1}}, marks)
	}
	p.X.Min, p.X.Max = p.X.Min/1.3, p.X.Max*1.3
	p.Y.Min, p.Y.Max = 0.89, 1.005
	return p
}
