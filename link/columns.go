package link

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/vector"
)

// A source is a table with the choice of its columns.
type source struct {
	Table
	columns []column // those to compare
	block   []int
}

// A column is compared.
type column struct {
	index       int     // in the table; for a place, that of the latitude
	longitude   int     // the index of a place's longitude, or -1
	key         string  // columns with equal keys are paired
	weight      float64 // as given, or 0
	numeric     bool    // most of its cells are quantities
	years       bool    // most of its cells are years
	naming      bool    // it holds the rows' names
	identifying bool    // and few rows share one, unlike a given name
}

func (c column) isPlace() bool { return c.longitude >= 0 }

// essential reports whether a column counts whatever the best matches say of it. Where
// there are few true matches, the best are siblings, such as two films of one director
// or two shops at one address, and would teach that what tells them apart is noise.
func (c column) essential() bool { return c.naming || c.years || c.isPlace() }

// names returns the names of the table's columns that make up c.
func (s *source) names(c column) []string {
	if c.isPlace() {
		return []string{s.Columns[c.index], s.Columns[c.longitude]}
	}
	return []string{s.Columns[c.index]}
}

// chooseColumns returns the sources of one or two tables, and the names of the row ids that it left out.
func chooseColumns(o Options, tables []Table) (sources []*source, ids []string, err error) {
	for side, t := range tables {
		s := &source{Table: t}
		err := s.choose(o, side)
		if err != nil {
			return nil, nil, &TableError{Right: side == 1, Err: err}
		}
		sources = append(sources, s)
	}
	if len(o.Columns) == 0 {
		ids = dropIDs(sources)
	}
	findPlaces(sources)
	for _, s := range sources {
		for i, c := range s.columns {
			s.columns[i].numeric = !c.isPlace() && s.mostly(c.index, func(cell string) bool { return !math.IsNaN(quantity(cell)) })
			s.columns[i].years = s.columns[i].numeric && s.mostly(c.index, isYear)
		}
	}
	return sources, ids, nil
}

// A TableError says what is wrong with a table, or with the columns that were asked of it.
type TableError struct {
	Right bool // it is the right one of two
	Err   error
}

func (e *TableError) Error() string {
	if e.Right {
		return "in the right table, " + e.Err.Error()
	}
	return e.Err.Error()
}

func (e *TableError) Unwrap() error { return e.Err }

func (s *source) choose(o Options, side int) error {
	if len(s.Rows) > math.MaxInt32 {
		return fmt.Errorf("there are %d rows, but at most %d can be linked", len(s.Rows), math.MaxInt32)
	}
	for i, row := range s.Rows {
		if len(row) != len(s.Columns) {
			return fmt.Errorf("row %d has %d cells for %d columns; give it an empty cell where a value is missing", i, len(row), len(s.Columns))
		}
	}
	for _, c := range o.Block {
		index, err := s.find(c, side)
		if err != nil {
			return err
		}
		s.block = append(s.block, index)
	}
	for i, c := range o.Columns {
		index, err := s.find(c, side)
		if err != nil {
			return err
		}
		s.columns = append(s.columns, column{index: index, longitude: -1, key: strconv.Itoa(i), weight: c.Weight})
	}
	if len(o.Columns) == 0 {
		for index, name := range s.Columns {
			s.columns = append(s.columns, column{index: index, longitude: -1, key: nameKey(name)})
		}
		s.drop(func(c column) bool { return slices.Contains(s.block, c.index) })
	}
	return nil
}

// nameKey is the same for names such as "First name" and "first_name".
func nameKey(name string) string {
	return strings.ReplaceAll(string(clean(nil, name)), string(separator), "")
}

func (s *source) find(c Column, side int) (int, error) {
	name := c.Name
	if side == 1 {
		name = cmp.Or(c.Right, name)
	}
	index := slices.Index(s.Columns, name)
	if key := nameKey(name); index < 0 && key != "" {
		index = slices.IndexFunc(s.Columns, func(other string) bool { return nameKey(other) == key })
	}
	if index < 0 {
		return 0, fmt.Errorf("there is no column %q; the columns are %q", name, s.Columns)
	}
	return index, nil
}

// drop leaves out some columns, unless nothing would be left to compare.
func (s *source) drop(unwanted func(column) bool) (dropped []string) {
	var kept []column
	for _, c := range s.columns {
		if unwanted(c) {
			dropped = append(dropped, s.names(c)...)
		} else {
			kept = append(kept, c)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	s.columns = kept
	return dropped
}

// mostly reports whether nine in ten of a column's cells pass a test, leaving aside the missing ones.
func (s *source) mostly(index int, test func(cell string) bool) bool {
	var passed, failed int
	for _, row := range s.Rows {
		switch cell := row[index]; {
		case blank(cell):
		case test(cell):
			passed++
		default:
			failed++
		}
		if 10*failed > len(s.Rows) {
			return false
		}
	}
	return passed > 9*failed
}

var (
	latitudeName  = regexp.MustCompile(`(?i:(^|[^a-z])lat(itude)?)($|[^a-z])|[a-z]Lat(itude)?$`)
	longitudeName = regexp.MustCompile(`(?i:(^|[^a-z])(lon|lng|long|longitude))($|[^a-z])|[a-z](Lon|Lng|Long|Longitude)$`)
)

// placeKey pairs the tables' places. No name has this key.
const placeKey = " place"

// findPlaces makes one column of a latitude and a longitude, if every table has both.
func findPlaces(sources []*source) {
	var found [][2]int
	for _, s := range sources {
		angles := [2]int{s.findAngle(latitudeName, maxLatitude), s.findAngle(longitudeName, maxLongitude)}
		if min(angles[0], angles[1]) < 0 || angles[0] == angles[1] {
			return
		}
		found = append(found, angles)
	}
	for side, s := range sources {
		latitude, longitude := &s.columns[found[side][0]], s.columns[found[side][1]]
		latitude.longitude = longitude.index
		latitude.key = placeKey
		latitude.weight = max(latitude.weight, longitude.weight)
		s.columns = slices.Delete(s.columns, found[side][1], found[side][1]+1)
	}
}

// The limits of [vector.LatLon].
const maxLatitude, maxLongitude = 90, 360

func (s *source) findAngle(name *regexp.Regexp, limit float64) int {
	return slices.IndexFunc(s.columns, func(c column) bool {
		return name.MatchString(s.Columns[c.index]) && s.mostly(c.index, func(cell string) bool {
			_, ok := angle(cell, limit)
			return ok
		})
	})
}

func angle(cell string, limit float64) (degrees float64, ok bool) {
	degrees, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
	return degrees, err == nil && math.Abs(degrees) <= limit
}

// place returns a row's place. Geocoders write 0, 0 for one that they did not find.
func (s *source) place(row int, c column) (p vector.LatLon, ok bool) {
	lat, hasLat := angle(s.Rows[row][c.index], maxLatitude)
	lon, hasLon := angle(s.Rows[row][c.longitude], maxLongitude)
	p = vector.LatLon{Lat: lat, Lon: lon}
	return p, hasLat && hasLon && p != vector.LatLon{}
}
