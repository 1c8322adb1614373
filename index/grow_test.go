package index_test

import (
	"testing"
	"time"

	"github.com/nearby-go/nearby"
)

// BenchmarkGrow inserts a million points one at a time, and reports the slowest
// insert and the total as shares of a build. The constants in plan.go and write.go were tuned with it.
func BenchmarkGrow(b *testing.B) {
	items := uniform(1_000_000, 4)
	var build, total, slowest time.Duration
	for b.Loop() {
		start := time.Now()
		must(nearby.New(items, l2))
		build += time.Since(start)

		x := must(nearby.New(nil, l2))
		var worst, elapsed time.Duration
		start = time.Now()
		for _, item := range items {
			must(x.Insert(item))
			now := time.Since(start)
			worst = max(worst, now-elapsed)
			elapsed = now
		}
		total += elapsed
		slowest += worst
		must(0, x.Compact())
	}
	b.ReportMetric(build.Seconds()*1000/float64(b.N), "ms/build")
	b.ReportMetric(float64(total)/float64(build), "builds")
	b.ReportMetric(float64(slowest)/float64(build), "builds/stall")
}
