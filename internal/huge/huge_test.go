package huge

import "testing"

func TestMakeAheadLeavesWhatWasWritten(t *testing.T) {
	s, await := MakeAhead[uint32](3*pageSize + 5)
	for i := 0; i < len(s); i += 512 {
		await(i + 1)
		s[i] = 0xffffffff
	}
	await(2 * len(s))
	for i := 0; i < len(s); i += 512 {
		if s[i] != 0xffffffff {
			t.Fatalf("element %d is %#x", i, s[i])
		}
	}
}
