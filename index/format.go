package index

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/section"
)

// The file format is described in docs/format.md. Later versions must read what
// this one writes, so a field may be added here, but none may change its meaning.

// Magic is how a saved index begins. No text in UTF-8 begins so.
const Magic = section.Magic

var (
	// ErrNotSaved is the error for input that does not begin with [Magic].
	ErrNotSaved = section.ErrNotSaved
	// ErrDamaged is wrapped by the error for a file that was changed or cut short.
	ErrDamaged = section.ErrDamaged

	errLength = section.Damaged("a section has the wrong length")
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

// maxParts is more than parts that shrink geometrically can number.
const maxParts = 64

// A savedPart is a part's sections, in their order.
type savedPart struct {
	items *section.Section
	ids   []int // nil if they count from 0
	pairs []samplePair
	partRecord
	fields []*section.Section // of the cache
}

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

// overCopies begins the layout of a hierarchy over distinct items, which a reader
// from before copies were collapsed must not know. Its last field is each slot's item.
const overCopies = "distinct/"

type fileFooter struct {
	NextID int `json:"next_id"`
}

// Peek reads the header of a saved index, so that a program can choose the item
// type and the metric. The reader that it returns, also with an error, yields
// the input again from its first byte.
func Peek(r io.Reader) (Header, io.Reader, error) {
	var (
		seen bytes.Buffer
		h    fileHeader
	)
	in, err := section.NewReader(io.TeeReader(r, &seen))
	if err == nil {
		err = h.read(in)
	}
	return h.Header, io.MultiReader(&seen, r), err
}

func (h *fileHeader) read(in *section.Reader) (err error) {
	if err := readRecord(in, h); err != nil {
		return err
	}
	h.Note, err = in.Bytes()
	return err
}

// read leaves the items and the fields unchecked.
func (s *savedPart) read(in *section.Reader) (err error) {
	s.items, err = in.Next()
	if err != nil {
		return err
	}
	s.ids, err = readIDs(in)
	if err != nil {
		return err
	}
	if err := readNumbers(in, &s.pairs); err != nil {
		return err
	}
	if err := readRecord(in, &s.partRecord); err != nil {
		return err
	}
	if s.Len < 0 || s.Len > math.MaxInt32 || s.ids != nil && len(s.ids) != s.Len {
		return section.Damaged("its items and ids differ in number")
	}
	for s.Cache != nil && len(s.fields) < len(s.Cache.Fields) {
		field, err := in.Next()
		if err != nil {
			return err
		}
		s.fields = append(s.fields, field)
	}
	return nil
}

func readIDs(in *section.Reader) ([]int, error) {
	var wide []int64
	if err := readNumbers(in, &wide); err != nil || wide == nil {
		return nil, err
	}
	ids := make([]int, len(wide))
	for i, id := range wide {
		ids[i] = int(id)
		if int64(ids[i]) != id {
			return nil, fmt.Errorf("id %d does not fit this machine's int", id)
		}
	}
	return ids, nil
}

// readNumbers fills the slice that array points to from the next section.
func readNumbers(in *section.Reader, array any) error {
	data, err := in.Bytes()
	if err == nil && !codec.Fill(array, data) {
		return errLength
	}
	return err
}

func readRecord(in *section.Reader, record any) error {
	data, err := in.Bytes()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, record); err != nil {
		return fmt.Errorf("the file is not one that this machine can read: %w", err)
	}
	return nil
}

func writeRecord(out *section.Writer, record any) {
	data, _ := json.Marshal(record) // strings, integers and valid JSON
	out.Bytes(data)
}
