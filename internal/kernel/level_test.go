package kernel

import (
	"flag"
	"testing"
)

var wantedLevel = flag.String("level", "", "fail unless this `level` is the CPU's: portable, avx2 or avx512")

// TestLevel shows that an emulated CPU has the level that it is there to test.
func TestLevel(t *testing.T) {
	if *wantedLevel == "" {
		t.Skip("no -level is given")
	}
	if got := [...]string{portable: "portable", avx2: "avx2", avx512: "avx512"}[supported()]; got != *wantedLevel {
		t.Errorf("the CPU has the level %s", got)
	}
}
