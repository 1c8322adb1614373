package review

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/link"
)

func TestDifferencesAreMarked(t *testing.T) {
	long := strings.Repeat("same ", 500)
	for texts, want := range map[[2]string]string{
		{"John Smith", "SMITH, Jon"}:       "Jo[h]n Smith | SMITH, Jon",
		{"Phone 12 black", "Phone 12 red"}: "Phone 12 [black] | Phone 12 [red]",
		{"Café Müller", "cafe muller"}:     "Café Müller | cafe muller",
		{"DCS-1100", "dcs1100"}:            "DCS-1100 | dcs1100",
		{"王小明", "王晓明"}:                     "王[小]明 | 王[晓]明",
		{"कालम", "कोलम"}:                   "[का]लम | [को]लम",
		{"Anna", ""}:                       "Anna | ",
		{long + "yes", long + "no"}:        "… " + long[:5*leadWords] + "[yes] | … " + long[:5*leadWords] + "[no]",
	} {
		var sides []string
		for _, pieces := range compare(texts, true) {
			var text strings.Builder
			for _, p := range pieces {
				if p.Differs {
					p.Text = "[" + p.Text + "]"
				}
				text.WriteString(p.Text)
			}
			sides = append(sides, text.String())
		}
		if got := strings.Join(sides, " | "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// pageOf returns the page for n pairs of one row, whose scores rise from 0 to 1 past a cut at one half.
func pageOf(t *testing.T, n int, text string) string {
	rows := Table{Name: text, Table: link.Table{Columns: []string{text}, Rows: make([][]string, n)}}
	r := &link.Result{Cut: 0.5, IDs: rows.Columns, Fields: []link.Field{{Left: rows.Columns, Right: rows.Columns, Weight: 1}}}
	for i := range n {
		rows.Rows[i] = []string{fmt.Sprint(text, " ", i)}
		p := link.Pair{Left: i, Right: n - 1 - i, Score: float64(i) / float64(n)}
		if p.Score >= r.Cut {
			r.Pairs = append(r.Pairs, p)
		} else {
			r.Rejected = append(r.Rejected, p)
		}
	}
	var page strings.Builder
	if err := Write(&page, r, rows, rows); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestOnlyTheDoubtfulAreShown(t *testing.T) {
	page := pageOf(t, 20_000, strings.Repeat("text ", 10))
	for row, want := range map[int]bool{9949: false, 9950: true, 10_049: true, 10_050: false} {
		if shown := strings.Contains(page, fmt.Sprintf("left row %d<", row)); shown != want {
			t.Errorf("row %d is shown: %v", row, shown)
		}
	}
	if !strings.Contains(page, "<b>10,000</b> links") || !strings.Contains(page, `class="cut" style="left: 50%"`) || len(page) > 100_000 {
		t.Errorf("the page of %d bytes lacks its count or its cut, or is too large", len(page))
	}
}

const markup = `</title></td><script>document.title="ran"</script><img src=x onerror="document.title='ran'">&amp;`

// checkText fails unless a page has the markup as text.
func checkText(t *testing.T, page string) {
	t.Helper()
	if strings.Contains(page, "<script") || strings.Contains(page, "<img") || strings.Contains(page, "ZgotmplZ") {
		t.Errorf("the page has an element that it should not: %s", page)
	}
	if !strings.Contains(page, "&lt;script&gt;") || !strings.Contains(page, "&amp;amp; <mark>1</mark>") {
		t.Errorf("the page lacks the text: %s", page)
	}
}

func TestTextStaysText(t *testing.T) { checkText(t, pageOf(t, 2, markup)) }

func TestTextStaysTextInChromium(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("it needs Chromium, and some seconds")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "review.html")
	if err := os.WriteFile(path, []byte(pageOf(t, 2, markup)), 0o600); err != nil {
		t.Fatal(err)
	}
	// The sandbox does not start in a container, so the browser gets no network instead.
	dom, err := exec.Command(browser, "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--disable-background-networking", "--user-data-dir="+dir, "--dump-dom", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	checkText(t, string(dom))
}
