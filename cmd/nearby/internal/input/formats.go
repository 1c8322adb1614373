package input

import (
	"bufio"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/folder"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/index"
)

// A format is known by the first bytes of a file, or else by --input or the ending of the file's name.
type format struct {
	open   table.Opener
	names  []string // for --input, and as endings
	magics []string // in which ? is any byte
}

var formats = []format{
	{openSaved, nil, []string{index.Magic}},
	{records.Lines, []string{"lines"}, nil},
	{records.CSV, []string{"csv"}, nil},
	{openTSV, []string{"tsv"}, nil},
	{records.JSON, []string{"json", "jsonl", "ndjson", "geojson"}, nil},
	{records.FASTA, []string{"fasta", "fa", "fas", "fna", "faa"}, nil},
	{records.FASTQ, []string{"fastq", "fq"}, nil},
	{records.WordVectors, []string{"glove", "word2vec", "vec"}, nil},
	{records.XLSX, []string{"xlsx", "xlsm"}, []string{"PK\x03\x04"}},
	{columnar.Parquet, []string{"parquet"}, []string{columnar.ParquetMagic + "\x15"}},
	{columnar.Arrow, []string{"arrow", "arrows", "feather"}, []string{columnar.FileMagic, columnar.StreamMagic}},
	{array.NPY, []string{"npy"}, []string{array.Magic}},
	{array.Fvecs, []string{"fvecs"}, nil},
	{folder.Photo, nil, []string{"\xff\xd8\xff", "\x89PNG", "GIF87a", "GIF89a", "RIFF????WEBP"}},
	{refuse("an HDF5 file", ".npy or Parquet"), nil, []string{"\x89HDF"}},
	{refuse("an SQLite database", "CSV or Parquet"), nil, []string{"SQLite format 3\x00"}},
	{refuse("an old or encrypted workbook", "xlsx or CSV"), nil, []string{"\xd0\xcf\x11\xe0"}},
	{refuse("a PDF file", "text"), nil, []string{"%PDF-"}},
	{refuse("compressed with bzip2 or xz", "gzip or zstd"), nil, []string{"BZh?1AY&SY", "\xfd7zXZ\x00"}},
}

// foreign says what to do with files whose first bytes would mislead.
var foreign = map[string]string{"ods": "xlsx or CSV", "npz": ".npy", "ivecs": ".npy", "bvecs": ".npy"}

func refuse(what, better string) table.Opener {
	return func(table.Source, table.Options) (table.Reader, error) {
		return nil, fmt.Errorf("it is not text but %s, which nearby does not read; save the data as %s", what, better)
	}
}

func openTSV(source table.Source, o table.Options) (table.Reader, error) {
	if o.Separator == 0 {
		o.Separator = '\t' // which a header of one column does not show
	}
	return records.CSV(source, o)
}

// named returns the format of a name, or nil.
func named(name string) table.Opener {
	for _, f := range formats {
		if slices.Contains(f.names, strings.ToLower(name)) {
			return f.open
		}
	}
	return nil
}

// HasDataEnding reports a path whose name says that it is data, and no index.
func HasDataEnding(path string) bool { return named(ending(path)) != nil || ending(path) == "txt" }

// ending returns the extension of a path, under that of its compression.
func ending(path string) string {
	path = strings.ToLower(path)
	for _, compression := range []string{".gz", ".zst", ".zstd"} {
		path = strings.TrimSuffix(path, compression)
	}
	return strings.TrimPrefix(filepath.Ext(path), ".")
}

// byMagic returns the format that a file's first bytes tell, or nil.
func byMagic(bytes *bufio.Reader) table.Opener {
	for _, f := range formats {
		if slices.ContainsFunc(f.magics, func(magic string) bool { return starts(bytes, magic) }) {
			return f.open
		}
	}
	return nil
}

// starts waits for each byte only if those before it match, so a typed line never waits.
func starts(bytes *bufio.Reader, magic string) bool {
	for i := range len(magic) {
		head, err := bytes.Peek(i + 1)
		if err != nil || head[i] != magic[i] && (magic[i] != '?' || head[i] == '\n' && bytes.Buffered() == i+1) {
			return false
		}
	}
	return true
}

func kindNames() []string {
	names := []string{"photos", "documents"}
	for _, f := range formats {
		names = append(names, f.names[:min(len(f.names), 1)]...)
	}
	return names
}
