package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
)

// encodePicture draws a scene that "SEED WIDTH" describes. After "SEED WIDTH turned",
// a JPEG lies on its left side, with the Exif orientation that sets it upright.
func encodePicture(file *bytes.Buffer, extension, description string) error {
	var seed uint64
	var width int
	var turned string
	_, _ = fmt.Sscan(description, &seed, &width, &turned) // the last is optional
	if width == 0 {
		file.WriteString(description)
		return nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var waves [12][3]float64
	for i := range waves {
		waves[i] = [3]float64{40*random.Float64() - 20, 40*random.Float64() - 20, 7 * random.Float64()}
	}
	height := width * 3 / 4
	picture := image.NewGray(image.Rect(0, 0, width, height))
	if turned != "" {
		picture = image.NewGray(image.Rect(0, 0, height, width))
	}
	for y := range height {
		for x := range width {
			brightness := 128.0
			for _, w := range waves {
				brightness += 10 * math.Sin(w[0]*float64(x)/float64(width)+w[1]*float64(y)/float64(height)+w[2])
			}
			if turned != "" {
				picture.SetGray(y, width-1-x, color.Gray{Y: uint8(brightness)})
			} else {
				picture.SetGray(x, y, color.Gray{Y: uint8(brightness)})
			}
		}
	}
	switch extension {
	case ".png":
		return png.Encode(file, picture)
	case ".gif":
		return gif.Encode(file, picture, nil)
	}
	var plain bytes.Buffer
	err := jpeg.Encode(&plain, picture, &jpeg.Options{Quality: 60})
	file.Write(plain.Next(2))
	if turned != "" {
		file.WriteString("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00")
	}
	file.Write(plain.Bytes())
	return err
}
