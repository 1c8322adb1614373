package index

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nearby-go/nearby/internal/section"
)

// The file format is described in docs/format.md. Later versions must read what
// this one writes, so a field may be added here, but none may change its meaning.

// Magic is how a saved index begins. No text in UTF-8 begins so.
const Magic = "\x89nearby\n"

const version = 1

var (
	// ErrNotSaved is the error for input that does not begin with [Magic].
	ErrNotSaved = errors.New("not a saved index")
	// ErrDamaged is wrapped by the error for a file that was changed or cut short.
	ErrDamaged = section.ErrDamaged
)

// A Header is what can be known of a saved index without its item type.
type Header struct {
	Metric string `json:"metric"` // the metric's [metric.Traits.Name]; empty for a function
	Item   string `json:"item"`   // the structure of the item type, such as "[]float32"
	Note   []byte `json:"-"`      // see [Index.WithNote]
}

// A file is a fileHeader, the note, the parts and a fileFooter.
type fileHeader struct {
	Header
	Builder  string          `json:"builder"`
	Settings json.RawMessage `json:"settings,omitempty"`
	Parts    int             `json:"parts"`
}

// A part is its items, its ids, its sample pairs, a partRecord and the cache's fields.
type partRecord struct {
	Len   int    `json:"len"`
	Width int    `json:"width,omitempty"` // of the rows, if the items are a matrix
	Cache *cache `json:"cache,omitempty"`
}

// A cache describes a saved hierarchy. A reader is free to ignore it.
type cache struct {
	Layout   string   `json:"layout"`
	Fields   []string `json:"fields"`         // their shapes
	Promises [3]bool  `json:"promises"`       // that the builder relied on
	Noise    uint64   `json:"noise"`          // the bits of a float64
	Scale    uint64   `json:"scale"`          // likewise
	Keys     string   `json:"keys,omitempty"` // see keySum
}

type fileFooter struct {
	NextID int `json:"next_id"`
}

func (r *recipe[T]) promises() [3]bool {
	return [3]bool{r.traits.Integer, r.traits.FourPoint, r.traits.NoTriangle}
}

func preamble() []byte { return binary.LittleEndian.AppendUint32([]byte(Magic), version) }

// Peek reads the header of a saved index, so that a program can choose the item
// type and the metric. The reader that it returns, also with an error, yields
// the input again from its first byte.
func Peek(r io.Reader) (Header, io.Reader, error) {
	var (
		seen bytes.Buffer
		h    fileHeader
	)
	tee := io.TeeReader(r, &seen)
	err := readPreamble(tee)
	if err == nil {
		h, err = readHeader(section.NewReader(preamble(), tee))
	}
	return h.Header, io.MultiReader(&seen, r), err
}

func readPreamble(r io.Reader) error {
	want := preamble()
	got, err := io.ReadAll(io.LimitReader(r, int64(len(want))))
	switch {
	case err != nil:
		return err
	case !strings.HasPrefix(string(got), Magic):
		return ErrNotSaved
	case len(got) < len(want):
		return damaged("it ends too soon")
	case !bytes.Equal(got, want):
		return fmt.Errorf("the file has format version %d, but this program reads only version %d; use a newer one",
			binary.LittleEndian.Uint32(got[len(Magic):]), version)
	}
	return nil
}

func readHeader(r *section.Reader) (h fileHeader, err error) {
	if err = readRecord(r, &h); err == nil {
		h.Note, err = r.Bytes()
	}
	return h, err
}

func readRecord(r *section.Reader, record any) error {
	data, err := r.Bytes()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, record); err != nil {
		return fmt.Errorf("the file is not one that this machine can read: %w", err)
	}
	return nil
}

func writeRecord(w *section.Writer, record any) {
	data, _ := json.Marshal(record) // strings, integers and valid JSON
	w.Section(data)
}

func damaged(how string) error { return fmt.Errorf("%w: %s", ErrDamaged, how) }
