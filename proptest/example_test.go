package proptest_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
)

// hours is the shorter way around a clock.
func hours(a, b int) int { return min((a-b+24)%24, (b-a+24)%24) }

func TestHours(t *testing.T) {
	proptest.Metric(t, metric.Func(hours), rapid.IntRange(0, 23))
	proptest.MetricOn(t, metric.Func(hours), []int{0, 6, 9, 12, 17, 23})
}

// printer stands in for the *testing.T that an example does not have.
type printer struct{ testing.TB }

func (printer) Helper()           {}
func (printer) Fatal(args ...any) { fmt.Println(args...) }

func ExampleIndex() {
	var t printer
	x, err := index.New([]int{0, 6, 9, 12, 17, 23}, metric.Func(hours), trees.VP{LeafSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	proptest.Index(t, x, []int{3, 20})
	fmt.Println("checked")
	// Output: checked
}
