// Command paper repeats the five experiments of Kuo and Chen, "DDS: An Efficient
// Dynamic Dimension Selection Algorithm for Nearest Neighbor Search in High
// Dimensions", on uniform points. It prints the numbers and draws docs/dds.png:
//
//	go run -C bench ./paper
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

func main() {
	n := flag.Int("n", 100_000, "the number of points")
	path := flag.String("o", "../docs/dds.png", "the picture to write")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotutil.DefaultColors, plotutil.DefaultDashes = plotutil.DarkColors, [][]vg.Length{nil}

	panels := [][]*panel{{concentration(), distribution(*n)}, savings(*n), byDimension(*n), byThreshold(*n)}
	plots := make([][]*plot.Plot, len(panels))
	for i, row := range panels {
		for _, p := range row {
			plots[i] = append(plots[i], p.finish())
		}
	}
	image := vgimg.New(11*vg.Inch, 13*vg.Inch)
	tiles := draw.Tiles{Rows: len(plots), Cols: 2, PadX: 20, PadY: 20, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 8}
	for i, row := range plot.Align(plots, tiles, draw.New(image)) {
		for j, canvas := range row {
			plots[i][j].Draw(canvas)
		}
	}
	file, err := os.Create(*path)
	check(err)
	_, err = vgimg.PngCanvas{Canvas: image}.WriteTo(file)
	check(err)
	check(file.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A panel is a plot of named curves.
type panel struct {
	*plot.Plot
	names  []string
	curves map[string]plotter.XYs
}

func newPanel(title, x, y string) *panel {
	p := &panel{Plot: plot.New(), curves: map[string]plotter.XYs{}}
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Legend.Top, p.Legend.Left = true, true
	p.Add(plotter.NewGrid())
	return p
}

func (p *panel) add(name string, x, y float64) {
	if !slices.Contains(p.names, name) {
		p.names = append(p.names, name)
	}
	p.curves[name] = append(p.curves[name], plotter.XY{X: x, Y: y})
}

// finish prints the curves and adds them to the plot.
func (p *panel) finish() *plot.Plot {
	fmt.Println(p.Title.Text)
	var curves []any
	for _, name := range p.names {
		fmt.Printf("  %s: %.3g\n", name, p.curves[name])
		curves = append(curves, name, p.curves[name])
	}
	check(plotutil.AddLinePoints(p.Plot, curves...))
	return p.Plot
}

// logarithmic gives an axis a logarithmic scale with the ticks.
func logarithmic(axis *plot.Axis, values ...int) {
	var ticks plot.ConstantTicks
	for _, v := range values {
		ticks = append(ticks, plot.Tick{Value: float64(v), Label: fmt.Sprint(v)})
	}
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, ticks
}
