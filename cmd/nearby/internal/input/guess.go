package input

import (
	"regexp"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
)

// likelyMetric returns the one sensible metric for a file's first rows, if there is one.
func (j *Job) likelyMetric(f *File, sample [][]string) string {
	switch {
	case len(j.Columns) == 2 && hasPlace(j.Columns):
		return "haversine"
	case len(f.compared) > 1:
		return ""
	}
	return commonMetric(sample, f.compared[0])
}

// commonMetric returns the metric that suits most cells of a column. Text loses
// a tie, as it may be a title.
func commonMetric(rows [][]string, column int) string {
	votes := map[string]int{}
	for _, cells := range rows {
		if cells[column] != "" {
			votes[metricOf(cells[column])]++
		}
	}
	if votes["bits"] > 0 { // some hashes happen to have no letter
		votes["bits"], votes[""] = votes["bits"]+votes[""], 0
	}
	best := "levenshtein"
	for _, metric := range []string{"", "l2", "bits"} {
		if votes[metric] >= max(votes[best], 1) {
			best = metric
		}
	}
	return best
}

var (
	hashFirst = regexp.MustCompile(`^(0x)?[[:xdigit:]]{16,}($|[\s,;])`)
	hexWord   = regexp.MustCompile(`(^|[\s,;])(0x)?[[:xdigit:]]{8,}($|[\s,;])`)
	fractions = regexp.MustCompile(`\d[.,]\d+[°NS ]*[\s,;]+-?\d+[.,]\d`) // two in a row, such as a place
	listStart = regexp.MustCompile(`^\[\s*"?[-+]?\.?\d[-+.\deE]*"?[\s,;\]]`)
)

// metricOf returns the metric that suits a cell, or nothing if several could.
func metricOf(cell string) string {
	const digits, letters = "0123456789", "abcdefABCDEF"
	head := cell[:min(len(cell), 1024)]
	if isList := strings.HasPrefix(cell, "[") && strings.IndexByte(cell, ']') == len(cell)-1; isList && listStart.MatchString(head) {
		return "l2"
	} else if isList {
		return ""
	}
	if hash := hashFirst.FindString(head); strings.ContainsAny(hash, digits) && strings.ContainsAny(hash, letters) {
		return "bits"
	}
	_, notNumbers := new(records.Numbers).AppendList(nil, cell)
	if notNumbers == nil || strings.Contains(cell, "\t") || fractions.MatchString(head) || strings.ContainsAny(hexWord.FindString(head), digits) {
		return ""
	}
	return "levenshtein"
}
