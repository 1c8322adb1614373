package folder

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // each of these lets package image decode a format
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
	"os"
	"strings"
	"sync"

	"github.com/bep/imagemeta"
	"github.com/corona10/goimagehash"
	_ "golang.org/x/image/webp" // as above

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/internal/parallel"
)

// photoEndings also has formats that cannot be read, so that those files are named.
var photoEndings = []string{
	".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif",
	".heic", ".heif", ".avif", ".jxl", ".bmp", ".tif", ".tiff", ".dng", ".cr2", ".cr3", ".nef", ".arw",
}

const (
	maxPixels = 256e6 // more than any camera of a telephone has

	// pixelCost is the most bytes that a pixel takes while it is decoded, which is in a progressive JPEG.
	pixelCost = 16

	// largePixels is the size from which pictures take turns, so that many cores do not multiply their memory.
	largePixels = 64e6
)

var photoHead = table.Head{Columns: table.Columns("hash", "path"), Item: "hash", Metric: "bits", Hex: true}

// photos has the columns "hash" and "path".
func (f folder) photos(paths []string) (table.Reader, error) {
	return f.read(photoHead, paths, func(path string, content *os.File) ([]table.Cell, error) { return photoRow(path, content) })
}

// Photo opens one picture as a folder that holds nothing else.
func Photo(source table.Source, _ table.Options) (table.Reader, error) {
	whole, err := source.Whole()
	if err != nil {
		return nil, err
	}
	row, err := photoRow(strings.ToValidUTF8(source.Name, "\ufffd"), whole)
	return tableOf(photoHead, [][]table.Cell{row}), err
}

func photoRow(path string, content io.ReaderAt) ([]table.Cell, error) {
	hash, err := hashPhoto(content)
	return []table.Cell{{Text: fmt.Sprintf("%016x", hash)}, {Text: path}}, err
}

// decoding is shared by pictures that fit in memory on all cores at once.
var decoding sync.RWMutex

// hashPhoto returns the perceptual hash (pHash) of a picture as it is shown.
func hashPhoto(content io.ReaderAt) (uint64, error) {
	small, shown := new(image.Gray), image.NewGray(image.Rect(0, 0, side, side))
	turn, err := decode(content, func(picture image.Image) { small = thumbnail(picture) })
	if err != nil {
		return 0, err
	}
	upright(shown, small, turn)
	hash, err := goimagehash.PerceptionHash(shown)
	if err != nil {
		return 0, err
	}
	return hash.GetHash(), nil
}

// decode lends a picture to use, while its memory is accounted for, and returns its orientation.
func decode(content io.ReaderAt, use func(image.Image)) (int, error) {
	fromStart := func() *io.SectionReader { return io.NewSectionReader(content, 0, math.MaxInt64) }
	size, format, err := image.DecodeConfig(fromStart())
	if errors.Is(err, image.ErrFormat) {
		return 0, errors.New("it is not JPEG, PNG, WebP or GIF")
	} else if err != nil {
		return 0, err
	}
	pixels := int64(size.Width) * int64(size.Height)
	if pixels == 0 || pixels > maxPixels {
		return 0, fmt.Errorf("it has %d × %d pixels, but the limits are 1 and %d million", size.Width, size.Height, int(maxPixels/1e6))
	}
	if err := budget.Check(pixelCost * pixels); err != nil {
		return 0, err
	}
	if pixels > largePixels || budget.Check(pixelCost*pixels*int64(parallel.Workers())) != nil {
		decoding.Lock()
		defer decoding.Unlock()
	} else {
		decoding.RLock()
		defer decoding.RUnlock()
	}
	picture, _, err := image.Decode(bufio.NewReaderSize(fromStart(), 64<<10))
	if err != nil {
		return 0, err
	}
	use(picture)
	return orientation(fromStart(), format), nil
}

var metadataFormats = map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "webp": imagemeta.WebP}

// orientation returns a picture's Exif tag of that name. Like a viewer, it takes 1 if it cannot read one.
func orientation(content io.ReadSeeker, format string) int {
	tag := 1
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: content, ImageFormat: metadataFormats[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(t imagemeta.TagInfo) bool { return t.Tag == "Orientation" && t.Namespace == "IFD0" },
		HandleTag: func(t imagemeta.TagInfo) error {
			_, _ = fmt.Sscan(fmt.Sprint(t.Value), &tag) // of any integer type
			return imagemeta.ErrStopWalking
		},
	})
	return tag
}
