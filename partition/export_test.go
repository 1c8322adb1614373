package partition

// RowsByCell counts the residents and visitors in each cell's blocks.
func RowsByCell[K ID, T any](p *Plan[K, T], blocks []Block) []int {
	rows := make([]int, p.Cells())
	for _, b := range blocks {
		rs, _ := p.decode(b)
		rows[b.Cell] += len(rs.items)
	}
	return rows
}
