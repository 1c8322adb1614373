package index

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/section"
	"github.com/nearby-go/nearby/metric"
)

// A saved part comes back in two steps. Its items become a store, which must succeed.
// Its cache becomes a hierarchy if it still holds, and else one is built.

// part reads the next part. The larger space, which may be nil, is for [bnb.Space.Check].
func (l *loader[T]) part(in *section.Reader, larger *bnb.Space) (p part[T], err error) {
	var s savedPart
	if err := s.read(in); err != nil {
		return p, err
	}
	if err := l.checkSums(&s); err != nil {
		return p, err
	}
	store, err := l.store(&s)
	if err != nil {
		return p, blame(err, s.ids)
	}
	p = l.newPart(store, s.Len, s.ids)
	if l.itemsOnly {
		return p, nil
	}
	trusted, err := l.trusts(&p, &s)
	if trusted {
		err = l.restore(&p, &s)
	}
	if err != nil || p.Hierarchy != nil {
		return p, err
	}
	return l.organize(context.Background(), p, larger)
}

// inPlace reports whether arrays of numbers are used where they lie in the file.
func (l *loader[T]) inPlace() bool { return l.file != nil && codec.InPlace }

// staysOnDisk reports whether a part's items are rows that only searches will read.
// They are then not measured again, so the metric needs a name that vouches for it.
func (l *loader[T]) staysOnDisk(s *savedPart) bool {
	isMatrix := s.Width > 0 && s.Len > 0
	return l.inPlace() && isMatrix && s.Cache != nil && l.traits.Adopt != nil && l.traits.Name != ""
}

// checkSums checks the sections that loading reads, and leaves the others to the searches.
func (l *loader[T]) checkSums(s *savedPart) error {
	for i, field := range s.fields {
		if l.inPlace() && strings.HasPrefix(s.Cache.Fields[i], "[]") {
			l.file.Postpone(field.Check)
		} else if err := field.Check(); err != nil {
			return err
		}
	}
	if l.staysOnDisk(s) {
		return nil
	}
	return s.items.Check()
}

// store decodes a part's items. A metric that can adopt them spares a copy.
func (l *loader[T]) store(s *savedPart) (none metric.Store[T], err error) {
	data := s.items.Data
	adopts := l.traits.Adopt != nil && l.codec.Joins(s.Width)
	if l.file != nil && (s.Width == 0 || !adopts) {
		// A string may outlive the map, and so may a row that a user's function sees.
		data = slices.Clone(data)
	}
	if !adopts {
		items, err := l.codec.Decode(s.Len, s.Width, data)
		if err != nil {
			return none, err
		}
		return l.traits.Pack(items)
	}
	joined, err := l.codec.Join(s.Len, s.Width, data)
	if err != nil {
		return none, err
	}
	if l.staysOnDisk(s) {
		joined.Touch = l.file.Toucher(s.items, len(data)/s.Len)
		joined.Scale = math.Float64frombits(s.Cache.Scale)
	}
	return l.traits.Adopt(joined)
}

// restore gives a part its cached hierarchy, if the builder knows the layout.
func (l *loader[T]) restore(p *part[T], s *savedPart) error {
	if s.Cache.Promises != l.promises() {
		return nil
	}
	layout, collapsed := strings.CutPrefix(s.Cache.Layout, overCopies)
	if collapsed {
		items, ok := s.takeCopies()
		if !ok {
			return section.Damaged("its list of copies is wrong")
		}
		if err := l.collapse(p, items); err != nil {
			return err
		}
	}
	p.Space.Noise = math.Float64frombits(s.Cache.Noise)
	blank := drive.Blank(bound.Through(l.builder, p.Space), p.Space, layout)
	if blank == nil {
		return nil
	}
	_, fields := blank.Layout()
	if shapes, err := codec.Shapes(fields); err != nil || !slices.Equal(shapes, s.Cache.Fields) {
		return nil
	}
	for i, field := range fields {
		if !codec.Fill(field, s.fields[i].Data) {
			return errLength
		}
	}
	p.setHierarchy(blank)
	return l.validate(blank)
}

// takeCopies removes the last field of a cache over copies, and returns it: each slot's item.
func (s *savedPart) takeCopies() (items []int32, ok bool) {
	last := len(s.fields) - 1
	if last < 0 || s.fields[last].Check() != nil || !codec.Fill(&items, s.fields[last].Data) {
		return nil, false
	}
	s.fields = s.fields[:last]
	s.Cache.Fields = s.Cache.Fields[:last]
	return items, s.Len > 0 && len(items) == s.Len && countsUp(items)
}

// validate checks a restored hierarchy now, or in a mapped file before the first search.
func (l *loader[T]) validate(h bnb.Hierarchy) error {
	check := func() error {
		if err := drive.Validate(h); err != nil {
			return section.Damaged("its structure is unsound: %v", err)
		}
		return nil
	}
	if l.file == nil {
		return check()
	}
	l.file.Postpone(check)
	return nil
}
