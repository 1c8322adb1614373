package input

// The bytes of memory that input takes by the time its index is built, with the
// room that growing arrays leave behind. They are generous: under a cap on the address
// space, words, tokens and vectors estimated at nine tenths of the limit all fit.
const (
	rowCost    = 160 // for each row
	textCost   = 3   // for each byte that is kept for the output
	letterCost = 12  // for each byte of a compared text
	gramCost   = 100 // the same, if each starts a token
	wordCost   = 30  // the same, if each word starts one
	numberCost = 6   // for each byte of numbers in text
	matrixCost = 3   // for each byte of vectors
)

func (r *Recipe) tokenCost() int64 {
	if r.Words {
		return wordCost
	}
	return gramCost
}
