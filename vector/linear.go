package vector

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// WeightedL2 returns the distance √Σwᵢ(aᵢ-bᵢ)². The weights are finite and not negative.
func WeightedL2[F Element](weights []float64) (metric.Metric[[]F], error) {
	m := &linear[F]{name: fingerprint("weighted-l2", weights), condition: 1}
	for i, w := range weights {
		if !(w >= 0) || math.IsInf(w, 1) {
			return nil, fmt.Errorf("weight %d is %v, but must be finite and not negative", i, w)
		}
		m.rows = append(m.rows, []float64{math.Sqrt(w)})
	}
	if len(weights) == 0 {
		return nil, errors.New("there are no weights")
	}
	return m, nil
}

// Mahalanobis returns the distance √((a-b)ᵀM(a-b)) for correlated dimensions.
// M is symmetric and positive definite, usually the inverse of the covariance matrix.
func Mahalanobis[F Element](matrix [][]float64) (metric.Metric[[]F], error) {
	n := len(matrix)
	if n == 0 || slices.ContainsFunc(matrix, func(row []float64) bool { return len(row) != n }) {
		return nil, errors.New("the matrix is not square")
	}
	symmetric := mat.NewSymDense(n, nil)
	for i, row := range matrix {
		if err := checkFinite(row); err != nil {
			return nil, fmt.Errorf("row %d of the matrix: %w", i, err)
		}
		for j, x := range row[:i+1] {
			// An inverse that was computed is symmetric only up to rounding.
			const tolerance = 1e-6
			if y := matrix[j][i]; math.Abs(x-y) > tolerance*math.Sqrt(row[i])*math.Sqrt(matrix[j][j]) {
				return nil, fmt.Errorf("the matrix is not symmetric: it has %v at (%d, %d) and %v at (%d, %d)", x, i, j, y, j, i)
			}
			symmetric.SetSym(j, i, x/2+matrix[j][i]/2)
		}
	}
	// With M = UᵀU, the distance is |U(a-b)|.
	var (
		cholesky   mat.Cholesky
		u, inverse mat.TriDense
		a, b       mat.Dense
	)
	if !cholesky.Factorize(symmetric) {
		return nil, errors.New("the matrix is not positive definite")
	}
	cholesky.UTo(&u)
	_ = inverse.InverseTri(&u) // it also complains of columns of different scale, which do no harm
	magnitude := func(_, _ int, x float64) float64 { return math.Abs(x) }
	a.Apply(magnitude, &u)
	b.Apply(magnitude, &inverse)
	a.Mul(&a, &b)
	m := &linear[F]{name: fingerprint("mahalanobis", matrix), condition: float64(n) * mat.Norm(&a, 2)}
	const usefulError = 0x1p-24 // relative, and as small as that of a float32
	if !(m.condition*unit < usefulError) {
		return nil, errors.New("the matrix is not positive definite, or too nearly singular to tell")
	}
	for i := range n {
		m.rows = append(m.rows, mat.Row(nil, i, &u)[i:])
	}
	return m, nil
}

func fingerprint(name string, parameters any) string {
	sum := sha256.Sum256(fmt.Append(nil, parameters))
	return fmt.Sprintf("%s(%x)", name, sum[:8])
}

// linear is the distance |U(a-b)| for an upper triangular U.
type linear[F Element] struct {
	name string
	rows [][]float64 // of U, from the diagonal on, less any zeros at the end

	// Ux is computed to within condition·unit·|Ux|. For a full U of size n,
	// that is n times Skeel's condition number ‖|U||U⁻¹|‖.
	condition float64
}

func (m *linear[F]) Distance(a, b []F) float64 {
	if len(a) != len(m.rows) {
		panic(fmt.Sprintf("vector: length %d under a metric of dimension %d", len(a), len(m.rows)))
	}
	gaps := make([]float64, 0, 32) // on the stack
	if len(a) > cap(gaps) {
		long := longGaps.Get().(*[]float64)
		defer longGaps.Put(long)
		*long = slices.Grow(*long, len(a))
		gaps = *long
	}
	for i, y := range sameLength(a, b) {
		gaps = append(gaps, kernel.Value(a[i])-kernel.Value(y))
	}
	return m.apply(gaps)
}

var longGaps = sync.Pool{New: func() any { return new([]float64) }}

// apply multiplies v by U in place, and returns its new length.
func (m *linear[F]) apply(v []float64) float64 {
	for i, row := range m.rows {
		if len(row) == 1 {
			v[i] *= row[0]
		} else {
			v[i] = kernel.Fold(kernel.Product, row, v[i:])
		}
	}
	return length(v)
}

func (m *linear[F]) Traits() metric.Traits[[]F] {
	transform := func(point []float64) (gauge, error) {
		norm := m.apply(point)
		if !(norm < math.MaxFloat64) {
			return blind, errors.New("under this metric's parameters its length overflows")
		}
		// An item's point is no longer than the query's plus the gap, and the
		// two points and the distance each have their own error.
		relative := 4 * (m.condition + float64(len(point)) + 2) * unit
		return gauge{relative: relative, absolute: relative*norm + leastError}, nil
	}
	return (&geometry[F]{norm: 2, dim: len(m.rows), transform: transform}).traits(m, m.name)
}
