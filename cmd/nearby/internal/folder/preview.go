package folder

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"

	"golang.org/x/image/draw"
)

// previewSide is the width and height of a preview.
const previewSide = 240

// Preview returns a small JPEG of a photo as it is shown, in the middle of a white square.
func Preview(path string) ([]byte, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	square := image.Rect(0, 0, previewSide, previewSide)
	small, shown := image.NewRGBA(square), image.NewRGBA(square)
	turn, err := decode(content, func(picture image.Image) {
		size := picture.Bounds().Size()
		shrink := previewSide / float64(max(size.X, size.Y))
		fitted := image.Pt(max(int(shrink*float64(size.X)), 1), max(int(shrink*float64(size.Y)), 1))
		// Filtering all pixels would take longer than decoding them, so it is done on a sample.
		sample := image.NewRGBA(image.Rectangle{Max: fitted.Mul(3)})
		draw.NearestNeighbor.Scale(sample, sample.Rect, picture, picture.Bounds(), draw.Src, nil)
		draw.Draw(small, square, image.White, image.Point{}, draw.Src)
		middle := image.Rectangle{Max: fitted}.Add(square.Max.Sub(fitted).Div(2))
		draw.BiLinear.Scale(small, middle, sample, sample.Rect, draw.Over, nil)
	})
	if err != nil {
		return nil, err
	}
	upright(shown, small, turn)
	var preview bytes.Buffer
	err = jpeg.Encode(&preview, shown, nil)
	return preview.Bytes(), err
}
