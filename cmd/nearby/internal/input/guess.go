package input

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// likelyMetric returns the one sensible metric for a file's first rows, if there is one.
func (f *File) likelyMetric() string {
	switch names := f.comparedNames(); {
	case len(names) == 2 && hasPlace(names):
		return "haversine"
	case len(names) > 1:
		return ""
	case names[0] == f.Item && (f.Metric != "" || f.Columns[f.compared[0].column].Vector):
		return f.Metric
	}
	return f.commonMetric(f.compared[0])
}

// commonMetric returns the metric that suits most cells of a field. Text loses
// a tie, as it may be a title.
func (f *File) commonMetric(of field) string {
	if f.Columns[of.column].Vector && of.path == "" {
		return "l2"
	}
	votes := map[string]int{}
	for _, cell := range f.sample(of) {
		votes[metricOf(cell.Text)]++
	}
	if votes["bits"] > 0 { // some hashes happen to have no letter
		votes["bits"] += votes[""]
		votes[""] = 0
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
	hexWord   = regexp.MustCompile(`(^|[\s,;])(-|0x)?[[:xdigit:]]{8,}($|[\s,;])`)
	fractions = regexp.MustCompile(`\d[.,]\d+[°NS ]*[\s,;]+-?\d+[.,]\d`) // two in a row, such as a place
	listStart = regexp.MustCompile(`^\[\s*"?[-+]?\.?\d[-+.\deE]*"?[\s,;\]]`)
)

const (
	digits     = "0123456789"
	hexLetters = "abcdefABCDEF"
)

// metricOf returns the metric that suits a cell, or nothing if several could.
func metricOf(cell string) string {
	head := cell[:min(len(cell), 1024)]
	if isList := strings.HasPrefix(cell, "[") && strings.IndexByte(cell, ']') == len(cell)-1; isList && listStart.MatchString(head) {
		return "l2"
	} else if isList || strings.HasPrefix(cell, "[[") {
		return ""
	}
	if hash := hashFirst.FindString(head); strings.ContainsAny(hash, digits) && strings.ContainsAny(hash, hexLetters) {
		return "bits"
	}
	_, notNumbers := new(records.Numbers).AppendList(nil, cell)
	if notNumbers == nil || strings.Contains(cell, "\t") || fractions.MatchString(head) || strings.ContainsAny(hexWord.FindString(head), digits) {
		return ""
	}
	return "levenshtein"
}

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// hasWord reports a name such as pickup_lat or PassengerId that has one of some words.
func hasWord(name string, words ...string) bool {
	spaced := strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2"))
	for word := range strings.FieldsFuncSeq(spaced, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

// isRowName reports a column whose name says that it is no coordinate.
func isRowName(name string) bool {
	whole := []string{"", "#", "no", "no.", "row", "key", "index", "label", "class", "unnamed: 0", "__index_level_0__"}
	return hasWord(name, "id") || slices.Contains(whole, strings.ToLower(name))
}

// numbersRows reports a sample that counts up, in more rows than a coordinate is likely to.
func numbersRows(sample []table.Cell) bool {
	const unlikely = 10
	var texts []string
	for _, cell := range sample {
		texts = append(texts, cell.Text)
	}
	return len(texts) >= unlikely && counts(texts)
}

// checkHeader refuses a header that no name has shown to be one, if it looks like an item.
func checkHeader(f *File) error {
	if f.Header == 0 {
		return nil
	}
	names := table.Names(f.Columns)
	if isNumbered(names) {
		return fmt.Errorf("%s %d seems to number the columns, as pandas does; give --columns 0-%s", f.Unit, f.Header, names[len(names)-1])
	}
	for _, name := range names {
		_, err := new(records.Numbers).Parse(name, ';')
		if metric := metricOf(name); err == nil || metric == "bits" || metric == "l2" {
			return fmt.Errorf("%s %d looks more like data than a header; if it is an item give --no-header, and if not, name the --columns", f.Unit, f.Header)
		}
	}
	return nil
}

// isNumbered reports the names 0, 1 and so on, perhaps after that of an index.
func isNumbered(names []string) bool {
	first := slices.Index(names, "0")
	return (first == 0 || first == 1 && isRowName(names[0])) && counts(names[first:])
}

// counts reports whole numbers that each are one more than the one before.
func counts(texts []string) bool {
	first, err := strconv.Atoi(texts[0])
	for i, text := range texts {
		if err != nil || text != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

func (j *Job) guessMetric(f *File) error {
	j.Metric = f.likelyMetric()
	if j.Metric == "" {
		return errors.New("more than one metric could suit it; give --metric levenshtein for spelling, tfidf or jaccard for records, " +
			"bits for hashes, l2 or cosine for vectors, or haversine for places")
	}
	if j.Metric != "levenshtein" && console.IsTerminal(os.Stderr) {
		j.Note("the metric is %s", j.Metric)
	}
	return nil
}
