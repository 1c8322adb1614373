// Package folder reads a folder as a table: of its photos, its text documents,
// or the rows of its Parquet parts.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A Console hears of the work, from any goroutine.
type Console interface {
	Note(format string, args ...any)
	Progress(done float64)
}

// A kind is what a folder may hold, known by the endings of the names.
type kind struct {
	name    string
	endings []string
	open    func(f folder, paths []string) (table.Reader, error)
}

var kinds = []kind{
	{"parquet", []string{".parquet", ".parq", ".pq"}, func(f folder, paths []string) (table.Reader, error) {
		return columnar.ParquetParts(f.path, paths)
	}},
	{"photos", photoEndings, folder.photos},
	{"documents", []string{".txt", ".md", ".rst", ".tex", ".htm", ".html", ".eml"}, folder.documents},
}

// Any other file may be a document too, but its bytes decide nothing: it may be a film among photos.
const documentsKind = 2

// IsKind reports a name that [Open] takes.
func IsKind(name string) bool {
	return slices.ContainsFunc(kinds, func(k kind) bool { return k.name == name })
}

type folder struct {
	Console
	table.Options
	path string
}

// Open reads the files of one kind in a folder and below it, in the order of
// their paths. Unless it is named, that is the kind of the most bytes.
func Open(path, kindName string, o table.Options, c Console) (table.Reader, error) {
	f := folder{c, o, path}
	paths, sizes, err := f.list()
	if err != nil {
		return nil, err
	}
	chosen := slices.IndexFunc(kinds, func(k kind) bool { return k.name == kindName })
	if chosen < 0 {
		chosen = documentsKind
		if most := slices.Max(sizes); most > 0 {
			chosen = slices.Index(sizes, most)
		}
	}
	if len(paths[chosen]) == 0 {
		return nil, errors.New("it has no items")
	}
	others := slices.Concat(slices.Concat(paths[:chosen], paths[chosen+1:])...)
	if len(others) > 0 {
		c.Note("%s: reading it as %s, without %d other files such as %s; --input chooses photos, documents or parquet", path, kinds[chosen].name, len(others), others[0])
	}
	return kinds[chosen].open(f, paths[chosen])
}

// list returns the paths and the bytes of each kind. It leaves out hidden files, and does not follow links to folders.
func (f folder) list() (paths [][]string, sizes []int64, err error) {
	paths, sizes = make([][]string, len(kinds)), make([]int64, len(kinds))
	root := f.path + string(filepath.Separator) // which is followed if it is a link
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if path == root {
			return err
		}
		name := entry.Name()
		switch hidden := strings.HasPrefix(name, ".") || slices.Contains(markers, name); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || err == nil && entry.IsDir():
			return nil
		}
		var info fs.FileInfo
		if err == nil {
			info, err = os.Stat(path)
		}
		if err != nil {
			f.passOver(path, err)
		} else if info.Mode().IsRegular() {
			ending := strings.ToLower(filepath.Ext(name))
			k := slices.IndexFunc(kinds, func(k kind) bool { return slices.Contains(k.endings, ending) })
			if k >= 0 {
				sizes[k] += info.Size()
			} else {
				k = documentsKind
			}
			paths[k] = append(paths[k], path)
		}
		return nil
	})
	return paths, sizes, err
}

// markers are what Spark and Windows leave beside the data.
var markers = []string{"_SUCCESS", "_temporary", "_metadata", "_common_metadata", "Thumbs.db", "desktop.ini"}

func (f folder) passOver(path string, err error) {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	f.Note("%s is passed over: %v", path, err)
}

// A fatalError stops the reading of a folder.
type fatalError struct{ error }

// read makes a row of each file, on all cores, and names those that it cannot read.
func (f folder) read(head table.Head, paths []string, row func(path string, content *os.File) ([]table.Cell, error)) (table.Reader, error) {
	rows, faults := make([][]table.Cell, len(paths)), make([]error, len(paths))
	var done atomic.Int64
	err := parallel.TryChunks(len(paths), 1, func(i, _ int) error {
		content, err := os.Open(paths[i])
		if err == nil {
			rows[i], err = row(strings.ToValidUTF8(paths[i], "\ufffd"), content)
			content.Close()
		}
		faults[i] = err
		f.Progress(float64(done.Add(1)) / float64(len(paths)))
		if fatal, ok := errors.AsType[fatalError](err); ok {
			return fatal
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, err := range faults {
		if err != nil {
			f.passOver(paths[i], err)
			rows[i] = nil
		}
	}
	return tableOf(head, slices.DeleteFunc(rows, func(row []table.Cell) bool { return row == nil })), nil
}

func tableOf(head table.Head, rows [][]table.Cell) table.Reader {
	head.Unit = "file"
	head.Fixed = true
	return table.Of(head, rows)
}
