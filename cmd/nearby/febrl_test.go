package main

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
)

// TestFebrl links corrupted copies of 5,000 synthetic people to their originals.
func TestFebrl(t *testing.T) {
	const folder = "../../../shared/data/febrl/"
	if _, err := os.Stat(folder); err != nil || testing.Short() {
		t.Skip("the test is long, or its files are absent")
	}
	out, err := exec.Command("nearby", "join", folder+"dataset4b.csv", folder+"dataset4a.csv", "--metric", "jaccard", "-k", "1",
		"--columns", "given_name,surname,street_number,address_1,address_2,suburb,postcode,state,date_of_birth").Output()
	if err != nil {
		t.Fatal(err)
	}
	right := 0
	for _, link := range regexp.MustCompile(`rec-(\d+)-dup.*rec-(\d+)-org`).FindAllStringSubmatch(string(out), -1) {
		if link[1] == link[2] {
			right++
		}
	}
	if t.Logf("%d of 5000 are right", right); right < 4975 {
		t.Fail()
	}
}
