package link_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/internal/perm"
	_ "github.com/nearby-go/nearby/internal/seeded"
	"github.com/nearby-go/nearby/link"
)

func TestFewRows(t *testing.T) {
	for name, test := range map[string]struct {
		left, right, want string
		options           link.Options
	}{
		"typos": {
			left:  "name|city\nJohn Smith|Boston\nMary Jones|Denver\nPeter Brown|Austin",
			right: "name|city\nMarie Jones|Denver\nJon Smith|Boston\nAlice Wong|Seattle",
			want:  "0-1 1-0",
		},
		"one column of short names": {left: "name\nMary\nJohn\nPeter", right: "name\nJon\nPetter\nZoe", want: "1-0 2-1"},
		"one row each":              {left: "name\nAcme Corporation", right: "firm\nACME Corp.", want: "0-0"},
		"one unrelated row each":    {left: "name\nAcme Corporation", right: "firm\nGlobex"},
		"unrelated": {
			left:  "name|city\nJohn Smith|Boston\nMary Jones|Denver\nPeter Brown|Austin",
			right: "product|price\nSteel hammer|12.50\nBrown boots|80\nGarden hose|19.99",
		},
		"strangers in one town": {
			left:  "name|city|country\nJohn Smith|Boston|USA\nMary Jones|Denver|USA\nPeter Brown|Austin|USA",
			right: "name|city|country\nAlice Wong|Boston|USA\nCarlos Diaz|Denver|USA\nPeter Brown|Austin|USA",
			want:  "2-2",
		},
		"strangers at one firm": {
			left:  "name|email\nJohn Smith|john@example.com\nMary Jones|mary@example.com\nPeter Brown|peter@example.com",
			right: "name|email\nAlice Wong|alice@example.com\nCarlos Diaz|carlos@example.com\nEve Stone|eve@example.com",
		},
		"row ids agree by chance": {
			left:  "id|n|name\n1|1|Ng\n2|2|Li\n3|3|Wu",
			right: "id|n|name\n1|1|Wu\n2|2|Oz\n3|3|Ng",
			want:  "0-2 2-0",
		},
		"a number that both know": {
			left:  "tax_id|name\n83920174|Acme\n19283746|Acme\n55510293|Acme",
			right: "tax_id|name\n55510293|Acme\n83920174|Acme",
			want:  "0-1 2-0",
		},
		"split and renamed": {
			left:  "first|last|town\nJohn|Smith|Boston\nMary|Jones|Denver\nPeter|Brown|Austin",
			right: "where|who|remark\nAustin|Brown, Peter|called twice about the late invoice\nBoston|Smith, John|prefers mail\nMiami|Diaz, Carlos|new",
			want:  "0-1 2-0",
		},
		"noise": {
			left: "name|code|day|note|sum\nBlue Bottle Coffee|x81k|2021-03-04|paid in full|18.20\n" +
				"Golden Dragon|q02m|2019-11-30|call back later|940.00\nLuigi's Pizzeria|t77z|2020-06-17|moved away|3.75",
			right: "name|code|day|note|sum\nLuigis Pizzeria|b55w|2023-01-22|very noisy|66.10\n" +
				"Blue Bottle Coffee Co|h39c|2024-08-09|no answer|712.45\nGolden Dragon|j64r|2022-12-25|shut on mondays|27.00",
			want: "0-1 1-2 2-0",
		},
		"missing cells are no evidence": {
			left:  "name|city|phone\n||\nAnna Berg||\n|Oslo|\nOle Lund|Oslo|555 1234\nKari Moe|Oslo|555 9876",
			right: "name|city|phone\n||\nZed Quux||\n|Oslo|\nOle Lund||\nPer Vik|Oslo|444 0000",
			want:  "3-3",
		},
		"equal rows pair off": {left: "name\nAnna\nAnna\nAnna\nBo", right: "name\nanna\nBo\nANNA", want: "0-0 1-2 3-1"},
		"one to one":          {left: "name\nAcme Inc\nAcme Incorp\nGlobex", right: "name\nAcme Inc\nInitech", want: "0-0"},
		"many": {
			left: "name\nAcme Inc\nAcme Incorp\nGlobex\nacme inc", right: "name\nAcme Inc\nInitech",
			options: link.Options{Many: true}, want: "0-0 1-0 3-0",
		},
		"block": {
			left:    "name|zip\nCorner Shop|10115\nCorner Shop|20095\nBakery Sun|30159\nKiosk|\nFlorist|40210",
			right:   "name|plz\nCorner Shop|20095\nCorner Shops|10115.0\nBakery Sun|30160\nKiosk|\nGarage|40210",
			options: link.Options{Block: []link.Column{{Name: "zip", Right: "plz"}}}, want: "0-1 1-0",
		},
		"the name outweighs": {
			left: "name|street\nAnna Berg|Mill Lane", right: "name|street\nAnna Berg|Oak Road\nCarl Voss|Mill Lane",
			options: link.Options{Columns: []link.Column{{Name: "name", Weight: 2}, {Name: "street"}}}, want: "0-0",
		},
		"the street outweighs": {
			left: "name|street\nAnna Berg|Mill Lane", right: "name|street\nAnna Berg|Oak Road\nCarl Voss|Mill Lane",
			options: link.Options{Columns: []link.Column{{Name: "name"}, {Name: "street", Weight: 2}}}, want: "0-1",
		},
		"places count by distance, not by digits": {
			left:  "name|lat|lon\nStarbucks|47.9999|7.9999\nStarbucks|-16.8|179.9999\nStarbucks|40.7|-74",
			right: "Name|Longitude|Latitude\nStarbucks|7.1999|47.9999\nStarbucks|8.0001|48.0001\nStarbucks|-179.9999|-16.8\nStarbucks|74|40.7",
			want:  "0-1 1-2",
		},
		"only places": {
			left: "lat|lng\n52.5200|13.4050\n48.8566|2.3522\n0|0", right: "lat|lng\n48.8567|2.3520\n52.5230|13.4050\n52.5201|13.4051\n0|0",
			want: "0-2 1-0",
		},
		"Chinese names": {left: "名\n王小明\n李建国\n张美丽", right: "名\n李建華\n陈志强\n王晓明", want: "0-2 1-0"},
		"Korean and Thai": {
			left: "n\n김민준 서울\nสมชาย ใจดี\nΑθήνα", right: "n\nสมชายใจดี\nΑΘΗΝΑ\n김민준서울",
			want: "0-2 1-0 2-1",
		},
		"no rows": {left: "name", right: "name\nAnna"},
	} {
		t.Run(name, func(t *testing.T) {
			r := mustLink(t, table(test.left), table(test.right), test.options)
			if got := spell(r.Pairs); got != test.want {
				t.Errorf("linked %q, want %q: %+v", got, test.want, r)
			}
		})
	}
}

func TestFolding(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{"Café  Müller", "CAFE MULLER", true},
		{"O'Neil-Smith, Jr.", "oneil smith jr", true},
		{"(310) 246-1501", "310/2461501", true},
		{"ＵＳＢ\u200b", "usb", true},
		{"İzmir", "izmir", true},
		{"1999.0", "1999", true},
		{"東京 タワー", "東京タワー", true},
		{"1.5", "15", false},
		{"-5", "5", false},
		{"C++", "C", false},
		{"мой", "мои", false},
		{"かき", "がき", false},
		{"कल", "काल", false},
	} {
		r := mustDedupe(t, table("text\n"+test.a+"\n"+test.b), link.Options{MinScore: new(1.0)})
		if same := len(r.Pairs) == 1; same != test.same {
			t.Errorf("%q equals %q: %v", test.a, test.b, same)
		}
	}
}

func TestKindsOfData(t *testing.T) {
	const n = 600
	for name, k := range map[string]kind{"people": people, "films": films, "citations": citations, "chinese": chinese} {
		for _, shared := range []int{n, n / 2, n / 20, 0} {
			if testing.Short() && shared != n/20 {
				continue
			}
			t.Run(fmt.Sprint(name, "/", shared), func(t *testing.T) {
				made := newMaker().trial(k, n, shared)
				r := mustLink(t, made.left, made.right, link.Options{})
				if f1 := made.f1(r.Pairs, 0); f1 < 0.95 && (shared > 0 || len(r.Pairs) > n/100) {
					t.Errorf("%d links have an F1 of %.3f at the cut %v", len(r.Pairs), f1, r.Cut)
				}
			})
		}
	}
}

func TestNoiseLosesItsWeight(t *testing.T) {
	m := newMaker()
	made := m.trial(films, 400, 100)
	r := mustLink(t, m.withNoise(made.left), m.withNoise(made.right), link.Options{})
	if f1 := made.f1(r.Pairs, 0); f1 < 0.95 {
		t.Errorf("the F1 is %.3f", f1)
	}
	for _, f := range r.Fields {
		if telling := slices.Contains(made.left.Columns, f.Left[0]); telling != (f.Weight > 0.1) {
			t.Errorf("%v has the weight %.2f", f.Left, f.Weight)
		}
	}
}

func TestColumnsArePairedByContent(t *testing.T) {
	made := newMaker().trial(people, 400, 200)
	merged := link.Table{Columns: []string{"dob", "who", "address"}}
	for _, row := range made.right.Rows {
		merged.Rows = append(merged.Rows, []string{row[4], row[1] + ", " + row[0], row[2] + ", " + row[3]})
	}
	r := mustLink(t, made.left, merged, link.Options{})
	var fields []string
	for _, f := range r.Fields {
		fields = append(fields, fmt.Sprint(f.Left, f.Right))
	}
	slices.Sort(fields)
	if diff := cmp.Diff([]string{"[born] [dob]", "[given family] [who]", "[street town] [address]"}, fields); diff != "" {
		t.Error(diff)
	}
	if f1 := made.f1(r.Pairs, 0); f1 < 0.98 {
		t.Errorf("the F1 is %.3f", f1)
	}
}

func TestMinScoreOnlyMovesTheCut(t *testing.T) {
	made := newMaker().trial(films, 200, 100)
	all := mustLink(t, made.left, made.right, link.Options{MinScore: new(0.0)})
	for _, least := range []float64{0.1, all.Pairs[7].Score, 1} {
		want := slices.DeleteFunc(slices.Clone(all.Pairs), func(p link.Pair) bool { return p.Score < least })
		r := mustLink(t, made.left, made.right, link.Options{MinScore: &least})
		if !slices.Equal(r.Pairs, want) || r.Cut != least || len(want) == len(all.Pairs) {
			t.Errorf("at %v there are %d links, want %d of %d", least, len(r.Pairs), len(want), len(all.Pairs))
		}
	}
}

func TestCoresAndOrderChangeNothing(t *testing.T) {
	m := newMaker()
	made := m.trial(people, 700, 300)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	links, groups := mustLink(t, made.left, made.right, link.Options{}), mustDedupe(t, made.both(), link.Options{})

	runtime.GOMAXPROCS(5)
	order := m.Perm(700)
	made.left.Rows = perm.Gather(made.left.Rows, order)
	shuffled := mustLink(t, made.left, made.right, link.Options{})
	for i, p := range shuffled.Pairs {
		shuffled.Pairs[i].Left = order[p.Left]
	}
	slices.SortFunc(shuffled.Pairs, func(a, b link.Pair) int { return a.Left - b.Left })
	if diff := cmp.Diff(links.Pairs, shuffled.Pairs); diff != "" || links.Cut != shuffled.Cut {
		t.Errorf("the cut went from %v to %v: %s", links.Cut, shuffled.Cut, diff)
	}

	regrouped := mustDedupe(t, made.both(), link.Options{})
	if len(regrouped.Pairs) != len(groups.Pairs) {
		t.Fatalf("%d joins became %d", len(groups.Pairs), len(regrouped.Pairs))
	}
	order = append(order, perm.Identity[int](1400)[700:]...)
	for _, p := range regrouped.Pairs {
		if groups.Groups[order[p.Left]] != groups.Groups[order[p.Right]] {
			t.Errorf("the rows %d and %d were apart", order[p.Left], order[p.Right])
		}
	}
}

func TestAnyTablesGiveASoundResult(t *testing.T) {
	cells := rapid.OneOf(
		rapid.SampledFrom([]string{"", " ", "-", "0", "1", "2", "45.5", "1e400", "NaN", "anna", "ann a", "王", "\xff", "\u0301"}),
		rapid.StringN(0, 8, -1))
	tables := rapid.Custom(func(t *rapid.T) link.Table {
		columns := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "id", "lat", "lon", ""}), 0, 4).Draw(t, "columns")
		rows := rapid.SliceOfN(rapid.SliceOfN(cells, len(columns), len(columns)), 0, 60).Draw(t, "rows")
		return link.Table{Columns: columns, Rows: rows}
	})
	rapid.Check(t, func(rt *rapid.T) {
		left, right := tables.Draw(rt, "left"), tables.Draw(rt, "right")
		links, groups := mustLink(t, left, right, link.Options{}), mustDedupe(t, left, link.Options{})
		taken := map[[2]int]bool{}
		for _, p := range slices.Concat(links.Pairs, links.Rejected) {
			if taken[[2]int{0, p.Left}] || taken[[2]int{1, p.Right}] {
				rt.Fatalf("a row of %v is linked twice", p)
			}
			taken[[2]int{0, p.Left}], taken[[2]int{1, p.Right}] = true, true
		}
		for _, r := range []*link.Result{links, groups} {
			for i, p := range slices.Concat(r.Pairs, r.Rejected) {
				if !(0 <= p.Score && p.Score <= 1 && 0 < r.Cut && r.Cut <= 1) || (p.Score >= r.Cut) != (i < len(r.Pairs)) {
					rt.Fatalf("%v is on the wrong side of the cut in %+v", p, r)
				}
			}
		}
		if kept := groups.Keep(nil); len(groups.Groups) != len(left.Rows) || len(kept)+len(groups.Pairs) != len(left.Rows) {
			rt.Fatalf("%d rows were kept of %d, after %d joins", len(kept), len(left.Rows), len(groups.Pairs))
		}
	})
}

func TestBadInput(t *testing.T) {
	good := table("name|zip\nAnna|1")
	for want, test := range map[string]struct {
		right   link.Table
		options link.Options
	}{
		"in the right table, row 0 has 1 cells for 2 columns": {right: table("name|zip\nAnna")},
		`in the right table, there is no column "zip"`:        {table("name\nAnna"), link.Options{Block: []link.Column{{Name: "zip"}}}},
		"scores run from 0 to 1":                              {good, link.Options{MinScore: new(80.0)}},
		"must be finite":                                      {good, link.Options{Columns: []link.Column{{Name: "zip", Weight: math.NaN()}}}},
		"takes no weight":                                     {good, link.Options{Block: []link.Column{{Name: "zip", Weight: 2}}}},
	} {
		_, err := link.Tables(t.Context(), good, test.right, test.options)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestProgressAndCancelling(t *testing.T) {
	made := newMaker().trial(people, 100, 50)
	var shares []float64
	mustLink(t, made.left, made.right, link.Options{Progress: func(done float64) { shares = append(shares, done) }})
	if !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Fatalf("the progress was %v", shares)
	}
	for _, stop := range shares[:len(shares)-1] {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := link.Tables(ctx, made.left, made.right, link.Options{Progress: func(done float64) {
			if done >= stop {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling at %v gave the error %v", stop, err)
		}
	}
}
