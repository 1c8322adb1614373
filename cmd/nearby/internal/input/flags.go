package input

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// Flags say how files are read. A list has a value for each file, in their order.
type Flags struct {
	Input        []string `placeholder:"KIND" help:"lines, csv, json, xlsx, parquet, arrow, npy, fvecs, glove, fasta or fastq, if the file's name does not tell; for a folder, photos, documents or parquet."`
	Encoding     []string `placeholder:"NAME" help:"Of text that is not UTF-8, such as windows-1252. A second value is for the second file."`
	Sheet        []string `placeholder:"NAME" help:"Of a workbook that has several."`
	Skip         []int    `placeholder:"N" help:"Ignore the first N lines. Two files take one each: 0,2."`
	Separator    string   `placeholder:"CHAR" help:"Of a table, if it is not a comma, semicolon, tab or bar."`
	Quotes       string   `enum:",double,backslash,none" default:"" placeholder:"double|backslash|none" help:"How a table writes a quote within quotes, or that its quotes are plain text."`
	NoHeader     bool     `help:"A table has no header. Its columns are 1, 2, 3 and so on."`
	DecimalComma bool     `help:"Read 1,5 as a number. Among semicolons it always is one."`
	Missing      *string  `placeholder:"A,B" help:"The cells that mean a missing value, in place of NA, NULL and the like. For none, give ''."`
	Hashes       string   `enum:",hex,decimal" default:"" placeholder:"hex|decimal" help:"How hashes are written, if their digits do not tell."`
	ExtraRows    string   `enum:",skip,keep" default:"" placeholder:"skip|keep" help:"What becomes of a table's rows that look like units or totals."`
	MaxMemory    int64    `placeholder:"MB" help:"Refuse input that would take more. The default is what the system allows."`
}

func (f *Flags) check(paths []string) error {
	switch two := len(paths) > 1; {
	case two && paths[0] == "-" && paths[1] == "-":
		return errors.New("standard input can be only one of the two inputs")
	case max(len(f.Input), len(f.Encoding), len(f.Sheet), len(f.Skip)) > len(paths):
		return errors.New("--input, --encoding, --sheet and --skip take at most one value for each file")
	case two && len(f.Skip) == 1 && f.Skip[0] != 0 && !isTyped(paths[1]):
		return fmt.Errorf("there are two inputs, so --skip takes a number for each, such as %d,0 or 0,%[1]d", f.Skip[0])
	case f.MaxMemory < 0 || f.MaxMemory > 1e12:
		return fmt.Errorf("--max-memory is %d, but counts megabytes", f.MaxMemory)
	}
	return nil
}

// addOptions adds what the flags say of one file.
func (f *Flags) addOptions(o *table.Options, which int) error {
	o.NoHeader = f.NoHeader
	o.Quotes = f.Quotes
	o.ExtraRows = f.ExtraRows
	o.Insist = o.Insist || !o.Prompt && (f.NoHeader || f.Separator != "")
	if which < len(f.Encoding) { // a lone one would garble a second file of UTF-8
		o.Encoding = f.Encoding[which]
	}
	if which < len(f.Skip) {
		o.Skip = f.Skip[which]
	}
	if len(f.Sheet) > 0 {
		o.Sheet = f.Sheet[min(which, len(f.Sheet)-1)]
	}
	separator := []rune(cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", "space": " "}[f.Separator], f.Separator))
	if len(separator) == 0 {
		return nil
	}
	o.Separator = separator[0]
	if len(separator) > 1 || strings.ContainsRune("\"\r\n"+string(utf8.RuneError), o.Separator) {
		return fmt.Errorf("--separator %q is not one character that can separate cells", f.Separator)
	}
	return nil
}

// MissingMarks returns the cells of a table that stand for no value, besides the empty one.
func (f *Flags) MissingMarks() []string {
	if f.Missing == nil {
		return table.MissingMarks
	}
	return strings.Split(strings.ReplaceAll(*f.Missing, ", ", ","), ",")
}
