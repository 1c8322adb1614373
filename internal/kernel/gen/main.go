// Command gen writes the kernels' assembly and Go declarations to a folder.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

// families maps the stem of a pair of output files to what fills them.
// Each file of the generator adds its own.
var families = map[string]func(*build.Context){}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen FOLDER")
	}
	for name, emit := range families {
		c := build.NewContext()
		c.ConstraintExpr("!purego")
		emit(c)
		file, err := c.Result()
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		if err := pass.Compile.Execute(file); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		config := printer.Config{Name: "gen", Pkg: "kernel"}
		for suffix, p := range map[string]printer.Printer{".s": printer.NewGoAsm(config), ".go": printer.NewStubs(config)} {
			text, err := p.Print(file)
			if err == nil {
				err = os.WriteFile(filepath.Join(os.Args[1], name+"_gen_amd64"+suffix), text, 0o644)
			}
			if err != nil {
				log.Fatalf("%s: %v", name, err)
			}
		}
	}
}
