package collector

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

func gogc() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	pending := func() int {
		mu.Lock()
		defer mu.Unlock()
		return percent
	}
	usual := pending()
	if usual < 0 {
		t.Skip("there has been a collection, or is to be none")
	}
	PutOff(10 * firstGoal)
	if got := gogc(); got != uint64(10*usual) {
		t.Errorf("GOGC is %d before the first collection, and usually %d", got, usual)
	}
	for pending() >= 0 {
		runtime.GC()
	}
	PutOff(10 * firstGoal)
	if got := gogc(); got != uint64(usual) {
		t.Errorf("GOGC is %d after the first collection, and usually %d", got, usual)
	}
}
