package kernel

import (
	"flag"
	"testing"
)

var wantedLevel = flag.String("level", "", "fail unless this `level` is the CPU's: portable, neon, neon+dot, avx2 or avx512")

// levelName names the level in use.
func levelName() string {
	if hasDot() {
		return "neon+dot"
	}
	return [...]string{portable: "portable", neon: "neon", avx2: "avx2", avx512: "avx512"}[active]
}

// TestLevel shows that an emulated CPU has the level that it is there to test.
func TestLevel(t *testing.T) {
	if *wantedLevel == "" {
		t.Skip("no -level is given")
	}
	if got := levelName(); got != *wantedLevel {
		t.Errorf("the CPU has the level %s", got)
	}
}
