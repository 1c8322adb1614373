package input

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/vector"
)

var (
	latitudes  = []string{"lat", "latitude"}
	longitudes = []string{"lon", "lng", "long", "longitude"}
)

func isOneOf(name string, names []string) bool { return table.Finder(names)(name) != nil }

func hasPlace(columns []string) bool {
	find := table.Finder(columns)
	return find(latitudes...) != nil && find(longitudes...) != nil
}

// spellings returns the names that stand for the same column.
func spellings(name string) []string {
	for _, names := range [][]string{latitudes, longitudes} {
		if isOneOf(name, names) {
			return names
		}
	}
	return []string{name}
}

// orderAxes puts the longitude second where names say that it comes first. An
// index of the first edition holds X, Y and "coordinates" as they were written.
func (r *Recipe) orderAxes(f *File) {
	names := f.comparedNames()
	if len(names) == 1 {
		f.lonFirst = r.Edition > 0 && strings.HasSuffix("."+strings.ToLower(names[0]), ".coordinates")
		return
	}
	east, north := slices.Clip(longitudes), slices.Clip(latitudes)
	if r.Edition > 0 {
		east = append(east, "x", "xcoord")
		north = append(north, "y", "ycoord")
	}
	if hasWord(names[0], east...) && hasWord(names[1], north...) && !hasWord(names[0], latitudes...) {
		slices.Reverse(f.compared)
	}
}

// Places reads latitudes and longitudes.
func Places(j *Job) *Loader[vector.LatLon] {
	j.Size = 2
	var numbers []float64
	parse := func(f *File, cells []string) (_ vector.LatLon, err error) {
		numbers, err = j.appendNumbers(numbers[:0], f, cells)
		if err != nil {
			return vector.LatLon{}, err
		}
		// As GeoJSON has it; text such as "48.9, 2.4" is as people write it.
		if f.lonFirst && strings.HasPrefix(cells[0], "[") && isPosition(len(numbers)) {
			return vector.LatLon{Lat: numbers[1], Lon: numbers[0]}, nil
		}
		if err := j.checkDim(f, len(numbers)); err != nil {
			return vector.LatLon{}, err
		}
		return vector.LatLon{Lat: numbers[0], Lon: numbers[1]}, nil
	}
	return &Loader[vector.LatLon]{Job: j, Measure: vector.Haversine{}, parse: parse, convert: j.placesOf}
}

// isPosition allows for an altitude.
func isPosition(numbers int) bool { return numbers == 2 || numbers == 3 }

func (r *Recipe) placesOf(f *File, m *array.Matrix) ([]vector.LatLon, error) {
	numbers, err := array.Flat[float64](m)
	if f.lonFirst && isPosition(m.Dim) {
		var places []vector.LatLon
		for position := range slices.Chunk(numbers, m.Dim) {
			places = append(places, vector.LatLon{Lat: position[1], Lon: position[0]})
		}
		return places, err
	}
	if err := cmp.Or(err, r.checkMatrix(f, m)); err != nil {
		return nil, err
	}
	pairs := unsafe.Pointer(unsafe.SliceData(numbers)) // a LatLon is two float64s
	return unsafe.Slice((*vector.LatLon)(pairs), m.Len), nil
}
