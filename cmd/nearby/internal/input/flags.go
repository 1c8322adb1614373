package input

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
)

// Flags say how files are read. A list has a value for each file, in their order.
type Flags struct {
	Input        []string `placeholder:"KIND" help:"lines, csv, jsonl, fasta, npy or fvecs, if the file's name does not tell."`
	Encoding     []string `placeholder:"NAME" help:"Of text that is not UTF-8, such as windows-1252. A second value is for the second file."`
	Skip         []int    `placeholder:"N" help:"Ignore the first N lines. Two files take one each: 0,2."`
	Separator    string   `placeholder:"CHAR" help:"Of a table, if it is not a comma, semicolon, tab or bar."`
	NoHeader     bool     `help:"A table has no header. Its columns are 1, 2, 3 and so on."`
	DecimalComma bool     `help:"Read 1,5 as a number. Among semicolons it always is one."`
	ExtraRows    string   `enum:",skip,keep" default:"" placeholder:"skip|keep" help:"What becomes of a table's rows that look like units or totals."`
}

// Formats that are not text.
const (
	npy   records.Format = "npy"
	fvecs records.Format = "fvecs"
)

// formats are the formats by their names and extensions.
var formats = map[string]records.Format{
	"lines": records.Lines, "csv": records.Table, "tsv": records.Table, "npy": npy, "fvecs": fvecs,
	"jsonl": records.JSONL, "ndjson": records.JSONL, "json": records.JSONL,
	"fasta": records.FASTA, "fa": records.FASTA, "fas": records.FASTA, "fna": records.FASTA, "faa": records.FASTA,
}

// foreign says what to do with files that would be misread as text.
var foreign = map[string]string{
	"xlsx": "CSV", "xls": "CSV", "ods": "CSV", "parquet": "CSV", "npz": ".npy", "ivecs": ".npy", "bvecs": ".npy",
	"fastq": "FASTA", "fq": "FASTA", "zip": "a plain file or gzip", "bz2": "a plain file or gzip", "xz": "a plain file or gzip",
}

func (f *Flags) check(paths []string) error {
	switch two := len(paths) > 1; {
	case two && paths[0] == "-" && paths[1] == "-":
		return errors.New("standard input can be only one of the two inputs")
	case max(len(f.Input), len(f.Encoding), len(f.Skip)) > len(paths):
		return errors.New("--input, --encoding and --skip take at most one value for each file")
	case two && len(f.Skip) == 1 && f.Skip[0] != 0 && !isTyped(paths[1]):
		return fmt.Errorf("there are two inputs, so --skip takes a number for each, such as %d,0 or 0,%[1]d", f.Skip[0])
	}
	return nil
}

// options adds to o what the flags and its name say of one file.
func (f *Flags) options(paths []string, which int, o *records.Options) (err error) {
	ending := strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(paths[which]), ".gz")), ".")
	o.Format, o.NoHeader, o.Extra = formats[ending], f.NoHeader, records.Extra(f.ExtraRows)
	o.Insist = o.Insist || !o.Prompt && (f.NoHeader || f.Separator != "")
	if which < len(f.Encoding) { // a lone one would garble a second file of UTF-8
		o.Encoding = f.Encoding[which]
	}
	if which < len(f.Skip) {
		o.Skip = f.Skip[which]
	}
	if len(f.Input) == len(paths) || len(f.Input) > 0 && o.Format == "" {
		if o.Format, err = suggest.Choose("kind of input", f.Input[min(which, len(f.Input)-1)], formats); err != nil {
			return err
		}
	} else if better := foreign[ending]; better != "" {
		return fmt.Errorf("nearby does not read .%s files; save the data as %s", ending, better)
	}
	if ending == "tsv" {
		o.Separator = '\t' // which a header of one column does not show
	}
	if separator := []rune(cmp.Or(map[string]string{"tab": "\t", `\t`: "\t"}[f.Separator], f.Separator)); len(separator) > 0 {
		if o.Separator = separator[0]; len(separator) > 1 || strings.ContainsRune("\"\r\n"+string(utf8.RuneError), o.Separator) {
			return fmt.Errorf("--separator %q is not one character that can separate cells", f.Separator)
		}
	}
	return nil
}
