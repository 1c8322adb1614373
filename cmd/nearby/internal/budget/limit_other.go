//go:build !linux

package budget

import "math"

func addressSpace() uint64 { return math.MaxUint64 }
