// Package protocol is how the benchmark talks to a contender, be it nearby, a
// plain loop or a peer in any language. A contender is a process of its own:
//
//	PROGRAM METRIC BASE_FILE QUERY_FILE SETTING...
//
// It reads the files, builds its index and prints a [Greeting]. Then, for each
// [Request] on its standard input, it makes one timed pass and prints a [Reply].
// Greetings and replies are lines of JSON.
package protocol

// Checked is how many queries, from the first, a reply describes.
const Checked = 100

// A Greeting describes a contender and its build. Times are in seconds.
type Greeting struct {
	Name           string
	Items, Queries int
	Build          float64
	Stall          float64 // the slowest insert, if the index grew an item at a time
	MB             float64
}

// A Request is a line of four fields, such as "batch nearest 10 1000".
type Request struct {
	Mode  string  // "single", "batch" and "again", which repeats the build; see package contender for the others
	Kind  string  // "nearest" or "within"
	Arg   float64 // k or the radius
	Count int     // how many queries to answer, from the first
}

// A Reply is the time of one pass, and its answers.
type Reply struct {
	Seconds float64
	Digests []float64 // of each query: the sum of its nearest distances, or its number of hits
	Hashes  []uint64  // of each query's ids and distances, where those must agree to the bit
	Note    string
}
