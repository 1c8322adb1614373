package hashes

// A policy says when the tables serve a search better than a scan.
// The zero policy always scans.
type policy struct {
	Stages int32 // so many cost less than a scan, so they serve any smaller radius

	// A search for up to FewResults with a wider radius runs so many stages in
	// the hope that it shrinks.
	Patience, FewResults int32
}

// Costs are in words of a scan. BenchmarkRadius shows where the tables and the scan meet.
const (
	bucketCost  = 300  // to find a bucket
	entryCost   = 6    // for each item of an average bucket; queries fall where buckets are fuller
	gamble      = 0.25 // the share of a scan that patience may cost
	rareResults = 4096 // those stages seldom find more than one item in so many
)

func choosePolicy(sh shape, n, words int) policy {
	tables := int32(sh.tables())
	scan := float64(n) * float64(words)
	p := policy{FewResults: int32(n / rareResults)}
	cost := bucketCost + entryCost*float64(n>>sh.KeyBits) // of the next stage
	for spent := cost; spent < scan && cost > 0; spent += cost {
		p.Stages++
		if spent < gamble*scan {
			p.Patience++
		}
		if p.Stages%tables == 0 { // one more flip, so the next binomial coefficient of buckets
			flips := p.Stages / tables
			cost = cost * float64(sh.KeyBits-flips+1) / float64(flips)
		}
	}
	return p
}
