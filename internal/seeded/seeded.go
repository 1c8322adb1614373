// Package seeded makes this module's property tests repeat. A test that imports
// it runs rapid with the seed 1; the flag -rapid.seed=0 asks for a random one.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
}
