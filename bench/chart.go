package main

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"os"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// bars are the jobs of the README's chart, each with the row that stands for it.
var bars = []struct{ job, peer, row string }{
	{"Fix a typo: words within 2 edits", "SymSpell", "words within 2 single"},
	{"Match a name: the 10 best by ratio", "RapidFuzz", "names-ratio nearest 10 single"},
	{"Find like titles: the 10 best by TF-IDF", "SciPy", "titles-tfidf nearest 10 single"},
	{"Find copies of a photo: hashes within 4 bits", "FAISS MultiHash", "hashes64 within 4 single"},
	{"Look up the 10 nearest places", "nanoflann", "cities nearest 10 single"},
	{"Look up the 10 nearest points in 3-d", "nanoflann", "uniform3 nearest 10 single"},
	{"Look up embeddings, in batches", "FAISS flat", "embed nearest 10 batch"},
	{"Search by a distance of your own", "gonum's vptree", "func-1m nearest 10 single"},
}

const (
	barHeight = 18 // points
	barPitch  = 30
	labelRoom = 1.6 // times the longest bar
	chartDPI  = 144
)

// chart draws a bar for each job.
func chart(results []result, path string) error {
	var jobs []string
	var ratios plotter.Values
	var ends plotter.XYLabels
	for _, bar := range slices.Backward(bars) {
		i := slices.IndexFunc(results, func(r result) bool { return r.Name == bar.row })
		if i < 0 {
			return fmt.Errorf("the chart needs a result for %q", bar.row)
		}
		ratio := float64(results[i].Ratio)
		ends.XYs = append(ends.XYs, plotter.XY{X: ratio, Y: float64(len(jobs))})
		ends.Labels = append(ends.Labels, fmt.Sprintf("  %.2g× %s", ratio, bar.peer))
		jobs = append(jobs, bar.job)
		ratios = append(ratios, ratio)
	}

	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont
	boxes, err := plotter.NewBarChart(ratios, barHeight)
	if err != nil {
		return err
	}
	boxes.Horizontal = true
	boxes.Color = color.NRGBA{0, 114, 178, 255}
	boxes.LineStyle.Width = 0
	labels, err := plotter.NewLabels(ends)
	if err != nil {
		return err
	}
	for i := range labels.TextStyle {
		labels.TextStyle[i].YAlign = text.YCenter
	}

	p := plot.New()
	p.Title.Text = "How many times as fast nearby is, with exact answers, on one thread"
	p.Title.Padding = barHeight / 2
	p.Add(boxes, labels)
	p.NominalY(jobs...)
	p.HideX()
	p.X.Max = math.Ceil(labelRoom * slices.Max(ratios))
	canvas := vgimg.NewWith(vgimg.UseWH(7*vg.Inch, vg.Length(len(bars)+1)*barPitch), vgimg.UseDPI(chartDPI))
	p.Draw(draw.Crop(draw.New(canvas), barHeight/2, 0, barHeight/2, -barHeight/2))
	var png bytes.Buffer
	if _, err := (vgimg.PngCanvas{Canvas: canvas}).WriteTo(&png); err != nil {
		return err
	}
	return os.WriteFile(path, png.Bytes(), 0o666)
}
