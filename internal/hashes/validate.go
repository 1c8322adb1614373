package hashes

import (
	"errors"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// maxKeyBits is the longest key that chooseKeys gives to the most items.
	maxKeyBits = 30
	// maxScans is how many scans the stages of a saved policy may cost. It leaves
	// room for the costs that another version has assumed.
	maxScans = 4
)

// Validate refuses a loaded index that is not safe to search. See [bnb.Flat].
func (x *index) Validate() error {
	if x.shape == (shape{}) && x.policy == (policy{}) {
		return nil
	}
	switch {
	case !x.validShape():
		return errors.New("the hash tables have an impossible shape")
	case len(x.places) != groupBits*int(x.Groups),
		int64(len(x.starts)) != int64(x.tables())*int64(x.startsPerTable()),
		int64(len(x.entries)) != int64(x.tables())*int64(x.n)+kernel.BitsPadding:
		return errors.New("the hash tables have the wrong size")
	case slices.Min(x.places) < 0 || int(slices.Max(x.places)) >= 64*x.words:
		return errors.New("a key has a bit that the hashes lack")
	case x.Patience < 0 || x.Patience > x.Stages || x.Stages > choosePolicy(x.shape, x.n, maxScans*x.words).Stages:
		return errors.New("the hash tables have too many stages")
	}
	for i := range x.tables() {
		tb := x.table(i)
		if err := tb.validate(x.n); err != nil {
			return err
		}
	}
	return nil
}

func (sh shape) validShape() bool {
	return 1 <= sh.Groups && sh.Groups <= maxGroups &&
		1 <= sh.KeyBits && sh.KeyBits <= maxKeyBits &&
		1 <= sh.Tables && sh.Tables <= groupBits/sh.KeyBits
}

func (tb *table) validate(n int) error {
	if tb.starts[0] != 0 || int(tb.starts[len(tb.starts)-1]) != n || !slices.IsSorted(tb.starts) {
		return errors.New("the buckets of a hash table are out of order")
	}
	mask := tb.itemMask
	for _, entry := range tb.entries[:n] {
		if entry&mask >= uint64(n) {
			return errors.New("a hash table has an item that does not exist")
		}
	}
	return nil
}
