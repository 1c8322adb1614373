package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/link"
)

func TestDedupeFewRows(t *testing.T) {
	for name, test := range map[string]struct {
		rows    string
		want    []int
		options link.Options
	}{
		"typos": {
			rows: "id|name|city\n1|John Smith|Boston\n2|Mary Jones|Denver\n3|Jon Smith|Boston\n4|MARY JONES|denver\n5|Peter Brown|Boston",
			want: []int{0, 1, 0, 1, 2},
		},
		"one column": {
			rows: "name\nAcme Corporation\nGlobex\nAcme Corp.\nInitech\nGlobex Inc\nKatherine Miller\nKatharine Miller",
			want: []int{0, 1, 0, 2, 1, 3, 3},
		},
		"a changed cell": {
			rows: "name|street|phone\nAnna Berg|12 Mill Lane|555 0134\nCarl Voss|7 Oak Road|555 0977\nAnna Berg|12 Mill Ln|555 0143",
			want: []int{0, 1, 0},
		},
		"a missing cell": {
			rows: "name|email|phone\nAnna Berg||\nCarl Voss|cv@example.org|555 0977\nAnna Berg|anna@example.com|555 0143",
			want: []int{0, 1, 0},
		},
		"no duplicates": {rows: "name|city\nJohn Smith|Boston\nJane Smith|Denver\nJohn Brown|Boston", want: []int{0, 1, 2}},
		"two strangers": {rows: "name|city|country\nJohn Smith|Boston|USA\nMary Jones|Boston|USA", want: []int{0, 1}},
		"models": {
			rows: "name|brand\nPhone 12 black 64 GB|Acme\nPhone 12 white 64 GB|Acme\nPhone 13 black 64 GB|Acme\nPhone 13 black 128 GB|Acme\nKettle|Globex",
			want: []int{0, 1, 2, 3, 4},
		},
		"sequels": {rows: "title|director\nToy Story|Lasseter\nToy Story 2|Lasseter\nRocky|Avildsen\nRocky II|Stallone\nHeat|Mann", want: []int{0, 1, 2, 3, 4}},
		"parts": {
			rows: "title|author\nDatabase tuning, part I|Shasha\nDatabase tuning, part II|Shasha\nRocky III|Stallone\nRocky 3|Stallone\nHeat|Mann",
			want: []int{0, 1, 2, 2, 3},
		},
		"remakes": {rows: "title|year\nKing Kong|1933\nKing Kong|2005\nKing Kongg|2005\nHeat|1995\nAlien|1979", want: []int{0, 1, 1, 2, 3}},
		"empty and vague rows stay apart": {
			rows: "name|city\n|\n|\n|Oslo\n|Oslo\nOle Lund|Oslo\nKari Moe|Oslo",
			want: []int{0, 1, 2, 3, 4, 5},
		},
		"block": {
			rows:    "name|zip\nCorner Shop|1\nCorner Shop|2\nCorner Shopp|1\nCorner Shop|",
			options: link.Options{Block: []link.Column{{Name: "zip"}}}, want: []int{0, 1, 0, 2},
		},
		"places": {
			rows: "name|lat|lon\nStarbucks|47.9999|7.9999\nStarbucks|47.9|7.9\nStarbucks Coffee|48.0001|8.0001",
			want: []int{0, 1, 0},
		},
		"no rows": {rows: "name"},
	} {
		t.Run(name, func(t *testing.T) {
			r := mustDedupe(t, table(test.rows), test.options)
			if !slices.Equal(r.Groups, test.want) {
				t.Errorf("want the groups %v: %+v", test.want, r)
			}
		})
	}
}

func TestDedupeKindsOfData(t *testing.T) {
	const n = 400
	for name, k := range map[string]kind{"people": people, "films": films, "citations": citations} {
		for _, shared := range []int{n, n / 10, 0} {
			if testing.Short() && shared != n/10 {
				continue
			}
			t.Run(fmt.Sprint(name, "/", shared), func(t *testing.T) {
				m := newMaker()
				made := m.trial(k, n, shared)
				rows := made.both()
				if shared == n/10 {
					rows = m.withNoise(rows)
				}
				r := mustDedupe(t, rows, link.Options{})
				if f1 := made.f1(r.Pairs, n); f1 < 0.95 && (shared > 0 || len(r.Pairs) > n/100) {
					t.Errorf("%d joins have an F1 of %.3f at the cut %v", len(r.Pairs), f1, r.Cut)
				}
			})
		}
	}
}

func TestNumberedRowsAreNoDuplicates(t *testing.T) {
	for _, n := range []int{3, 12, 300} {
		rows := link.Table{Columns: []string{"name", "email", "country"}}
		for i := range n {
			rows.Rows = append(rows.Rows, []string{fmt.Sprint("Customer number ", 1000+i), fmt.Sprintf("customer%d@example.com", 1000+i), "Norway"})
		}
		if r := mustDedupe(t, rows, link.Options{}); len(r.Pairs) > 0 {
			t.Errorf("of %d rows, it joined %v", n, r.Pairs)
		}
	}
}

func TestAChainIsNoGroup(t *testing.T) {
	const window = 10
	words := newMaker().words
	rows := link.Table{Columns: []string{"text"}}
	for i := range 200 {
		rows.Rows = append(rows.Rows, []string{strings.Join(words[i:i+window], " ")})
	}
	r := mustDedupe(t, rows, link.Options{MinScore: new(0.2)})
	first := map[int]int{}
	for row, group := range r.Groups {
		if _, ok := first[group]; !ok {
			first[group] = row
		}
		if row-first[group] > window {
			t.Fatalf("the rows %d and %d share no word, but a group", first[group], row)
		}
	}
	if len(r.Pairs) == 0 {
		t.Error("neighbours are not alike enough for this test")
	}
}

func TestLargeGroupsStayWhole(t *testing.T) {
	m := newMaker()
	rows := link.Table{Columns: strings.Fields(citations.columns)}
	var want []int
	for group, size := range []int{1, 80, 2, 1, 40, 5, 1, 1} {
		original := citations.make(m)
		for range size {
			rows.Rows = append(rows.Rows, m.faulty(original))
			want = append(want, group)
		}
	}
	if r := mustDedupe(t, rows, link.Options{}); !slices.Equal(r.Groups, want) {
		t.Errorf("got the groups %v", r.Groups)
	}
}

func TestDedupeDocuments(t *testing.T) {
	m := newMaker()
	rows := link.Table{Columns: []string{"text"}}
	for range 6 {
		rows.Rows = append(rows.Rows, []string{m.text(3000, 1000)})
	}
	original := rows.Rows[2][0]
	rows.Rows = append(rows.Rows, []string{m.text(100, 1000) + original[500:] + m.text(200, 1000)})
	if r := mustDedupe(t, rows, link.Options{}); spell(r.Pairs) != "2-6" {
		t.Errorf("got %+v", r)
	}
}

func TestDedupeHashes(t *testing.T) {
	hashes := []uint64{0, 0xffff_ffff, 0b11, 0, 0x3ff, 0xffff_fff8, 0x3_ffff}
	r, err := link.DedupeHashes(t.Context(), hashes, link.Options{})
	if want := []int{0, 1, 0, 0, 2, 1, 2}; err != nil || !slices.Equal(r.Groups, want) {
		t.Errorf("want the groups %v: %+v, with the error %v", want, r, err)
	}
}

func TestHashes(t *testing.T) {
	left, right := []uint64{0b11, 0, 0xffff_ffff, 0, 0x3ff << 40}, []uint64{0xffff_fff8, 0, 0, 0x3f << 20}
	for many, want := range map[bool]string{false: "0-3 1-1 2-0 3-2", true: "0-1 1-1 2-0 3-1"} {
		r, err := link.Hashes(t.Context(), left, right, link.Options{Many: many})
		if err != nil || spell(r.Pairs) != want {
			t.Errorf("want %s: %+v, with the error %v", want, r, err)
		}
	}
}

func TestKeep(t *testing.T) {
	rows := table("name|phone\nAnna Berg| \nCarl Voss|1\nAnna Berg|2\nCarl Voss|1")
	r := link.Result{Groups: []int{0, 1, 0, 1}}
	if first, fullest := r.Keep(nil), r.Keep(rows.Filled); !slices.Equal(first, []int{0, 1}) || !slices.Equal(fullest, []int{1, 2}) {
		t.Errorf("kept %v and %v", first, fullest)
	}
}
