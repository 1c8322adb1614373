package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// render fills each pair of markers in the manual with the table of their name, and draws the chart.
func render(docs string) error {
	blocks := map[string]string{}
	var all []result
	for _, suite := range []string{"headline", "wide"} {
		results, machine, err := load(suite)
		if err != nil {
			return err
		}
		all, blocks[suite+" machine"] = append(all, results...), "Measured on "+machine+".\n"
	}
	// The page has the comparisons that help someone choose. The rest stay in the result files.
	of := func(table string, leastItems int) []result {
		return slices.DeleteFunc(slices.Clone(all), func(r result) bool { return r.Table != table || r.Items < leastItems })
	}
	blocks["search"] = searchTable(of("search", 0))
	blocks["scores"] = searchTable(of("scores", 0))
	blocks["builds"] = buildTable(slices.Concat(of("search", 0), of("scores", 0)))
	blocks["others"] = list(of("others", 0))
	blocks["joins"] = list(of("joins", 0))
	blocks["wide"] = matrix(of("wide", 1e4))
	blocks["files"] = fileTable(of("wide", 1e6))
	blocks["growth"] = list(of("growth", 1e6))
	blocks["collections"] = list(of("collections", 1e4))

	path := filepath.Join(docs, "benchmarks.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for name, block := range blocks {
		open := "<!-- " + name + " -->\n"
		marked := regexp.MustCompile("(?s)" + open + ".*?<!-- end -->")
		if !marked.Match(page) {
			return fmt.Errorf("%s has no markers for %q", path, name)
		}
		page = marked.ReplaceAllLiteral(page, []byte(open+block+"<!-- end -->"))
	}
	if err := os.WriteFile(path, page, 0o666); err != nil {
		return err
	}
	return chart(all, filepath.Join(docs, "ratios.png"))
}

// A table is Markdown.
type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	t := new(table)
	t.add(headings...)
	t.add(slices.Repeat([]string{"---"}, len(headings))...)
	return t
}

func (t *table) add(cells ...string) { fmt.Fprintf(t, "| %s |\n", strings.Join(cells, " | ")) }

// groups splits results by a key, in the order in which the keys first appear.
func groups(results []result, key func(result) string) (split [][]result) {
	for _, r := range results {
		i := slices.IndexFunc(split, func(g []result) bool { return key(g[0]) == key(r) })
		if i < 0 {
			i, split = len(split), append(split, nil)
		}
		split[i] = append(split[i], r)
	}
	return split
}

func (r result) question() string { return r.Workload + ", " + r.Query }

func (r result) ratio() string {
	if r.short() {
		return fmt.Sprintf("**%v**", r.Ratio)
	}
	return r.Ratio.String()
}

func (r result) target() string {
	if r.Target == 0 {
		return ""
	}
	return fmt.Sprint(r.Target)
}

// both joins a cell of the single and the batch result, or gives it once if they are equal.
func both(group []result, variant string, cell func(result) string) string {
	var cells []string
	for _, r := range group {
		if r.Variant == variant {
			cells = append(cells, cell(r))
		}
	}
	return strings.Join(slices.Compact(cells), " / ")
}

func searchTable(results []result) string {
	t := newTable("Workload, query", "Fastest peer", "Peer, µs", "nearby, µs", "Ratio", "Target", "Ratio with AVX2")
	for _, g := range groups(results, result.question) {
		t.add(g[0].question(), both(g, "", func(r result) string { return r.Peer }),
			both(g, "", func(r result) string { return (r.PeerSeconds * 1e6).String() }),
			both(g, "", func(r result) string { return (r.Seconds * 1e6).String() }),
			both(g, "", result.ratio), both(g, "", result.target), both(g, avx2.variant, result.ratio))
	}
	return t.String()
}

func buildTable(results []result) string {
	t := newTable("Workload", "Structure", "Build", "Memory", "The first query's peer: build", "Memory")
	for _, g := range groups(results, func(r result) string { return r.Workload }) {
		r := g[0]
		t.add(r.Workload, r.Structure, r.Build.duration(), r.MB.megabytes(), r.PeerBuild.duration(), r.PeerMB.megabytes())
	}
	return t.String()
}

// fileTable sets saving and loading beside building.
func fileTable(results []result) string {
	t := newTable("Workload", "File", "Build", "Save", "Load and one query")
	results = slices.DeleteFunc(results, func(r result) bool { return r.Mode != "save" && r.Mode != "load" })
	for _, g := range groups(results, result.question) {
		t.add(g[0].Workload, g[0].Note, g[0].Build.duration(), g[0].Seconds.duration(), g[len(g)-1].Seconds.duration())
	}
	return t.String()
}

// matrix has a line for each workload and a column for each mode.
func matrix(results []result) string {
	headings := []string{"Workload", "One search"}
	for _, g := range groups(results, func(r result) string { return r.Mode }) {
		headings = append(headings, g[0].Mode)
	}
	t := newTable(headings...)
	for _, g := range groups(results, func(r result) string { return r.Workload }) {
		cells := make([]string, len(headings))
		cells[0], cells[1] = g[0].Workload, g[0].Seconds.duration()
		for _, r := range g {
			cells[slices.Index(headings, r.Mode)] = r.ratio()
		}
		t.add(cells...)
	}
	return t.String()
}

// list has a line for each result, and the columns that its table needs.
func list(results []result) string {
	type column struct {
		heading string
		cell    func(result) string
	}
	columns := slices.DeleteFunc([]column{
		{"Workload, query", result.question},
		{"Mode", func(r result) string { return r.Mode }},
		{"nearby", func(r result) string { return r.Seconds.duration() }},
		{"Against", func(r result) string { return r.Peer }},
		{"Its time", func(r result) string { return r.PeerSeconds.duration() }},
		{"Ratio", result.ratio},
		{"Target", result.target},
		{"Its build", func(r result) string {
			if r.Table != "others" {
				return ""
			}
			return r.PeerBuild.duration() + ", " + r.PeerMB.megabytes()
		}},
		{"Note", func(r result) string { return r.Note }},
	}, func(c column) bool {
		return !slices.ContainsFunc(results, func(r result) bool { return c.cell(r) != "" })
	})

	line := func(cell func(column) string) (cells []string) {
		for _, c := range columns {
			cells = append(cells, cell(c))
		}
		return cells
	}
	t := newTable(line(func(c column) string { return c.heading })...)
	for _, r := range results {
		t.add(line(func(c column) string { return c.cell(r) })...)
	}
	return t.String()
}
