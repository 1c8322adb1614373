package join

import "github.com/nearby-go/nearby/internal/parallel"

// A tuning is the sizes at which the joins change their methods. The benchmarks
// in this package show what they do.
type tuning struct {
	block      int // the queries of a block, for each core; enough to share a scan
	hits       int // the most neighbours that a batch holds, on all cores together
	quota      int // the most neighbours that an item is first asked for
	crowd      int // an item with more neighbours than this is in a crowd
	sampling   int // one item in so many looks for crowds
	spare      int // the fewest closest pairs that a sample keeps
	buildPrice int // indexing an item costs about as much as finding so many
}

// limits is a variable so that tests can cross them with small inputs.
//
// A batch's hits take 3 MB, and up to three times that in its engines. Two batches
// run at once, each with another for its longest answers, and two outlets: about 64 MB in all.
var limits = tuning{block: 1024, hits: 1 << 17, quota: 512, crowd: 128, sampling: 32, spare: 256, buildPrice: 16}

func blockSize() int { return limits.block * parallel.Workers() }
