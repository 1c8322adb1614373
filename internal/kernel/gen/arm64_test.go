package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// neonAssembly returns all the generated files for arm64.
func neonAssembly(t *testing.T) string {
	paths, _ := filepath.Glob("../*_gen_arm64.s")
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(text)
	}
	if all.Len() == 0 {
		t.Fatal("there is no assembly for arm64")
	}
	return all.String()
}

func TestWordsAreWhatTheirCommentsSay(t *testing.T) {
	assembler := exec.Command("llvm-mc", "-triple=aarch64", "-mattr=+dotprod", "-show-encoding")
	if assembler.Err != nil {
		t.Skip("llvm-mc is not installed")
	}
	words := regexp.MustCompile(`WORD \$0x(\w{8}) // (.*\n)`).FindAllStringSubmatch(neonAssembly(t), -1)
	var source strings.Builder
	for _, word := range words {
		source.WriteString(word[2])
	}
	assembler.Stdin = strings.NewReader(source.String())
	listing, err := assembler.CombinedOutput()
	encodings := regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..)\]`).FindAllStringSubmatch(string(listing), -1)
	if err != nil || len(encodings) != len(words) || len(words) == 0 {
		t.Fatalf("llvm-mc encodes %d of %d instructions: %v", len(encodings), len(words), err)
	}
	for i, bytes := range encodings {
		if want := fmt.Sprint(bytes[4], bytes[3], bytes[2], bytes[1]); words[i][1] != want {
			t.Errorf("want %s in %s", want, words[i][0])
		}
	}
}

func TestReservedRegistersAreLeftAlone(t *testing.T) {
	if line := regexp.MustCompile(`.*\b(R18|R2[789]|R30)\b.*`).FindString(neonAssembly(t)); line != "" {
		t.Errorf("Go's ABI reserves a register in %s", line)
	}
}
