package vector

import (
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// A LatLon is a place on Earth, in degrees: a latitude from -90 to 90 and a
// longitude from -360 to 360.
type LatLon struct{ Lat, Lon float64 }

// Haversine is the great-circle distance in kilometres, on a sphere of Earth's mean radius.
type Haversine struct{}

const earthRadius = 6371.0088

// Distance implements [metric.Metric].
func (Haversine) Distance(a, b LatLon) float64 {
	var x, y [3]float64
	a.direct(&x)
	b.direct(&y)
	return greatCircle(&x, &y)
}

// Traits states the metric's promises.
func (m Haversine) Traits() metric.Traits[LatLon] {
	return metric.Traits[LatLon]{Owner: m, Name: "haversine", Proven: true, Pack: packPlaces, Builder: auto{}}
}

func (p LatLon) check() error {
	switch {
	case math.Abs(p.Lat) <= 90 && math.Abs(p.Lon) <= 360:
		return nil
	case math.Abs(p.Lat) <= 90:
		return fmt.Errorf("longitude %v is not between -360 and 360", p.Lon)
	case math.Abs(p.Lat) <= 360 && math.Abs(p.Lon) <= 90:
		return fmt.Errorf("latitude %v is not between -90 and 90; are latitude and longitude swapped?", p.Lat)
	}
	return fmt.Errorf("latitude %v is not between -90 and 90", p.Lat)
}

// direct sets v to the place's unit vector. A returned array would stall on its way through the stack.
func (p LatLon) direct(v *[3]float64) {
	sinLat, cosLat := sincos(p.Lat)
	sinLon, cosLon := sincos(p.Lon)
	v[0], v[1], v[2] = float64(cosLat*cosLon), float64(cosLat*sinLon), sinLat
}

// sincos takes whole right angles off first, which is exact in degrees. So the
// longitudes 180 and -180 are one place, and so is a pole.
func sincos(degrees float64) (sin, cos float64) {
	quarters := math.Floor(degrees*(1.0/90) + 0.5)
	rest := (degrees - 90*quarters) * (math.Pi / 180)
	// Within 45°, these terms of Taylor's series are exact to rounding.
	x2 := rest * rest
	x4 := x2 * x2
	x8 := x4 * x4
	sin = rest + rest*x2*(-1.0/6+x2*(1.0/120)+x4*(-1.0/5040+x2*(1.0/362880))+x8*(-1.0/39916800+x2*(1.0/6227020800)+x4*(-1.0/1307674368000)))
	cos = 1 + x2*(-1.0/2+x2*(1.0/24)+x4*(-1.0/720+x2*(1.0/40320))+x8*(-1.0/3628800+x2*(1.0/479001600)+x4*(-1.0/87178291200+x2*(1.0/20922789888000))))
	// Each quarter turn takes (sin, cos) to (cos, -sin). Bits do that without a branch.
	q, s, c := uint64(int64(quarters)), math.Float64bits(sin), math.Float64bits(cos)
	swap := (s ^ c) & -(q & 1)
	return math.Float64frombits(s ^ swap ^ q>>1<<63), math.Float64frombits(c ^ swap ^ (q+1)>>1<<63)
}

func greatCircle(a, b *[3]float64) float64 {
	square := squares(a[0]-b[0], a[1]-b[1], a[2]-b[2])
	switch {
	case square < short*short:
		return shortArc(square)
	case square < 2:
		return arc(math.Sqrt(square))
	}
	// Near the antipode a chord hardly changes, so measure from there.
	return math.Pi*earthRadius - arc(math.Sqrt(squares(a[0]+b[0], a[1]+b[1], a[2]+b[2])))
}

func squares(x, y, z float64) float64 { return float64(x*x) + float64(y*y) + float64(z*z) }

// short is a chord of 200 km, below which a short series is exact to rounding.
const short = 1.0 / 32

// shortArc is arc for the square of a short chord: the first five terms of the series of 2·asin(chord/2).
func shortArc(s float64) float64 {
	return math.Sqrt(s) * (earthRadius + s*(earthRadius/24) + s*s*(earthRadius*3/640+s*(earthRadius*5/7168)+s*s*(earthRadius*35/294912)))
}

// arc returns the kilometres over a chord of the unit sphere.
func arc(chord float64) float64 { return 2 * earthRadius * math.Asin(chord/2) }

// places implements bnb.Points: the gaps are chords.
type places []place

type place struct {
	LatLon
	direction [3]float64
}

func packPlaces(items []LatLon) (metric.Store[LatLon], error) {
	all := places(huge.Make[place](len(items)))
	for i, item := range items {
		if err := item.check(); err != nil {
			return metric.Store[LatLon]{}, &bnb.ItemError{Items: []int{i}, Err: err}
		}
		all[i].LatLon = item
		item.direct(&all[i].direction)
	}
	probe := func() (bnb.Probe, func(LatLon) error) {
		p := &placeProbe{places: all}
		return p, p.aim
	}
	return metric.Store[LatLon]{Item: func(i int) LatLon { return all[i].LatLon }, Probe: probe, Data: all}, nil
}

func (p places) Prefetch(items []int32)        { kernel.PrefetchRows(p, 1, items) }
func (places) Dim() int                        { return 3 }
func (places) Norm() float64                   { return 2 }
func (p places) Point(item int, dst []float64) { copy(dst, p[item].direction[:]) }

type placeProbe struct {
	places places
	query  [3]float64
}

func (p *placeProbe) aim(query LatLon) error {
	query.direct(&p.query)
	return query.check()
}

// chordError covers the rounding of unit vectors and of the functions above.
const chordError = 0x1p-44

func (p *placeProbe) Distance(item int, _ float64) float64 {
	return greatCircle(&p.query, &p.places[item].direction)
}

func (p *placeProbe) Distances(items []int32, out []float64) {
	p.places.Prefetch(items)
	for i := 0; i < len(items); i++ {
		i += p.shortArcs(items[i:], out[i:])
		if i < len(items) {
			out[i] = p.Distance(int(items[i]), 0)
		}
	}
}

// shortArcs measures items up to the first that is far, and counts them. Most
// neighbours are near, and a loop without a call keeps its values in registers.
func (p *placeProbe) shortArcs(items []int32, out []float64) int {
	all := p.places
	x, y, z := p.query[0], p.query[1], p.query[2]
	out = out[:len(items)]
	for i, item := range items {
		v := &all[item].direction
		square := squares(v[0]-x, v[1]-y, v[2]-z)
		if square >= short*short {
			return i
		}
		out[i] = shortArc(square)
	}
	return len(items)
}

func (p *placeProbe) AimAt(item int) { p.query = p.places[item].direction }

func (p *placeProbe) Point() []float64 { return p.query[:] }

func (*placeProbe) Reach(radius float64) float64 {
	angle := radius * (1 / earthRadius)
	if angle < short { // a chord is hardly shorter than its arc
		return angle + chordError
	}
	return 2*math.Sin(min(angle, math.Pi)/2) + chordError
}

func (*placeProbe) Bound(gap float64) float64 {
	if gap < short { // an arc is no shorter than its chord
		return earthRadius * (gap - chordError)
	}
	return arc(min(gap, 2) - chordError)
}

func (*placeProbe) Blur() float64 { return 2 * chordError }
