package fold

import (
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func TestFolding(t *testing.T) {
	var typography Options
	lower, unaccented := Options{Case: true}, Options{Accents: true}
	for _, c := range []struct {
		Options
		text, want string
	}{
		{typography, "bue\u200bnos\u200b dias", "buenos dias"},
		{typography, "\u202ae\u00ad\u0301\ufe0f\u2060\ufeff", "é"},
		{typography, "ＵＳＢ\u3000１", "USB 1"},
		{typography, "ｶﾞｽ ﬁn", "ガス fin"},
		{typography, "O’Neil\u00a0–\u2009“Jr”", `O'Neil - "Jr"`},
		{typography, "x² Só", "x² Só"},
		{lower, "İzmir ISTANBUL", "izmir istanbul"},
		{lower, "I\u0307 Straße ΟΔΟΣ", "i strasse οδοσ"},
		{unaccented, "Só Canção Łódź Việt ǿ", "So Cancao Lodz Viet o"},
		{unaccented, "Αθήνα ёлка доро\u0301га", "Αθηνα елка дорога"},
		{unaccented, "مُحَمَّد שָׁלוֹם", "محمد שלום"},
		{unaccented, "йод їжа ѓ がぱ किताब कुल ไม้ 한글 أ ≠", "йод їжа ѓ がぱ किताब कुल ไม้ 한글 أ ≠"},
	} {
		if got := c.String(c.text); got != c.want {
			t.Errorf("%+v folds %q to %q, want %q", c.Options, c.text, got, c.want)
		}
	}
	if got := All("ＳÓ\u200b İ"); got != "so i" {
		t.Errorf("got %q", got)
	}
}

// A character that is a boundary before itself combines with nothing to its left.
func TestPlainTextNeedsNoWork(t *testing.T) {
	plain := 0
	for r := range unicode.MaxRune {
		s := string(r)
		if !isPlain(s) {
			continue
		}
		plain++
		if !norm.NFC.IsNormalString(s) || !norm.NFC.PropertiesString(s).BoundaryBefore() || typewrite(s) != s {
			t.Errorf("%U is not plain", r)
		}
	}
	if want := 0x80 + 0x300 - 0xc0 + 0x80; plain != want {
		t.Errorf("%d characters are plain, want %d", plain, want)
	}
}
