package columnar

import (
	"encoding/binary"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
)

// lists finds the shape of a matrix from a column of lists. Parquet gives each element, and
// each list that has none, two levels: of definition, and of repetition, which is 0 where a list starts.
type lists struct {
	matrix  *array.Matrix
	length  int   // of the last list so far, or -1 before the first
	element int16 // the least definition level of an element, which may be null
	number  int16 // the definition level of one that is not
}

// start ends a list, and begins the next.
func (l *lists) start() error {
	length := l.length
	l.length = 0
	if length < 0 {
		return nil
	}
	return l.matrix.Count(length)
}

// addLevels takes levels that are spelt out.
func (l *lists) addLevels(definitions, repetitions []int16, hasGaps bool) error {
	for at := 0; at < len(repetitions); {
		if repetitions[at] == 0 {
			if err := l.start(); err != nil {
				return err
			}
		}
		run := 1 + slices.Index(repetitions[at+1:], 0)
		if run == 0 {
			run = len(repetitions) - at
		}
		if definitions[at] >= l.element {
			l.length += run
			if hasGaps && slices.Min(definitions[at:at+run]) < l.number {
				return array.ErrNull
			}
		}
		at += run
	}
	return nil
}

// addRuns takes the repetition levels of so many numbers, in Parquet's hybrid encoding with one
// bit a level. A run starts with a varint: twice its bytes of packed bits plus 1, or twice the repeats of one byte.
func (l *lists) addRuns(runs []byte, numbers int) (err error) {
	for numbers > 0 && err == nil {
		header, size := binary.Uvarint(runs)
		isPacked, length := header&1 == 1, int(min(header>>1, 1<<27))
		if size <= 0 || size == len(runs) || isPacked && size+length > len(runs) {
			return errShortColumn
		}
		runs = runs[size:]
		if isPacked {
			levels := min(8*length, numbers)
			for i := 0; i < levels && err == nil; i++ {
				err = l.add(runs[i/8]>>(i%8)&1, 1)
			}
			numbers -= levels
			runs = runs[length:]
		} else {
			levels := min(length, numbers)
			err = l.add(runs[0], levels)
			numbers -= levels
			runs = runs[1:]
		}
	}
	return err
}

// add takes numbers that have one repetition level.
func (l *lists) add(repetition byte, numbers int) error {
	if repetition != 0 {
		l.length += numbers
		return nil
	}
	for range numbers {
		if err := l.start(); err != nil {
			return err
		}
		l.length++
	}
	return nil
}
