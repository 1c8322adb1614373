package folder

import (
	"image"
	"image/color"
	"image/draw"
)

// side is the width and height of the picture that the hash is taken from.
const side = 64

// thumbnail returns the mean brightness of each of side × side areas of a picture on white.
// A general resizer takes longer than decoding a JPEG.
func thumbnail(picture image.Image) *image.Gray {
	bounds := picture.Bounds()
	brightness := rowsOf(picture)
	small := image.NewGray(image.Rect(0, 0, side, side))
	for y := range side {
		var sums [side]int
		top, bottom := span(y, bounds.Dy())
		for row := top; row < bottom; row++ {
			pixels := brightness(bounds.Min.Y + row)
			for x := range side {
				left, right := span(x, bounds.Dx())
				sum := 0
				for _, pixel := range pixels[left:right] {
					sum += int(pixel)
				}
				sums[x] += sum
			}
		}
		for x, sum := range sums {
			left, right := span(x, bounds.Dx())
			small.SetGray(x, y, color.Gray{Y: uint8(sum / ((right - left) * (bottom - top)))})
		}
	}
	return small
}

// span returns the pixels of the i-th area along an edge, of which there is at least one.
func span(i, edge int) (from, to int) {
	from = int(int64(i) * int64(edge) / side)
	return from, max(from+1, int(int64(i+1)*int64(edge)/side))
}

// rowsOf returns a function that gives the brightness of a row's pixels.
func rowsOf(picture image.Image) func(y int) []uint8 {
	bounds := picture.Bounds()
	if p, ok := picture.(*image.YCbCr); ok {
		return func(y int) []uint8 { return p.Y[p.YOffset(bounds.Min.X, y):] }
	}
	colours, grey := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1)), make([]uint8, bounds.Dx())
	return func(y int) []uint8 {
		draw.Draw(colours, colours.Rect, picture, image.Pt(bounds.Min.X, y), draw.Src)
		for x := range grey {
			c := colours.RGBAAt(x, 0)
			luma, _, _ := color.RGBToYCbCr(c.R, c.G, c.B)
			grey[x] = luma + (0xff - c.A) // the colours are already weighed by their alpha
		}
		return grey
	}
}

// upright copies a square picture, turned and mirrored as an Exif orientation from 1 to 8 says.
func upright(shown draw.Image, stored image.Image, orientation int) {
	side := stored.Bounds().Dx()
	for y := range side {
		for x := range side {
			fromX, fromY := x, y
			if 5 <= orientation && orientation <= 8 {
				fromX, fromY = y, x
			}
			if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
				fromX = side - 1 - fromX
			}
			if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
				fromY = side - 1 - fromY
			}
			shown.Set(x, y, stored.At(fromX, fromY))
		}
	}
}
