// Command bench times nearby beside the fastest peers, checks the answers, and
// renders the results into the manual. Run it in its own folder:
//
//	go run -C bench . headline [PATTERN]
//	go run -C bench . wide [PATTERN]
//	go run -C bench . render
//
// docs/benchmarks.md describes the workloads and the method.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/alecthomas/kong"
)

type cli struct {
	Headline race     `cmd:"" help:"Time the rows that have targets, in about six minutes."`
	Wide     race     `cmd:"" help:"Time every operation on other kinds and sizes of data, in about four minutes."`
	Render   struct{} `cmd:"" help:"Put the results into docs/benchmarks.md and docs/ratios.png."`
}

type race struct {
	Pattern   *regexp.Regexp `arg:"" optional:"" help:"Run only the rows whose names, such as 'words within 2 batch avx2', match."`
	Cache     string         `default:"${cache}" env:"NEARBY_BENCH_CACHE" type:"path" help:"The folder for peers and workloads."`
	SkipSetup bool           `help:"Take the cache as it is, without recompiling nearby."`
	Update    bool           `help:"Keep the results of a run with a pattern, as those of a full run always are."`
}

func main() {
	var c cli
	cache, err := os.UserCacheDir()
	k := kong.Parse(&c, kong.Vars{"cache": filepath.Join(cache, "nearby-bench")})
	k.FatalIfErrorf(err)
	switch name := k.Selected().Name; name {
	case "headline":
		err = c.Headline.run(name, headline(), careful)
	case "wide":
		err = c.Wide.run(name, wide(), quick)
	case "render":
		err = render("../docs")
	}
	k.FatalIfErrorf(err)
}

func (r *race) run(suite string, rows []row, e effort) error {
	all := slices.Clone(rows)
	if r.Pattern != nil {
		rows = slices.DeleteFunc(rows, func(x row) bool { return !r.Pattern.MatchString(x.name()) })
		if len(rows) == 0 {
			return fmt.Errorf("no row matches %q; one is named %q", r.Pattern, all[0].name())
		}
	}
	if !r.SkipSetup {
		setup := exec.Command("./setup", r.Cache)
		setup.Stdout, setup.Stderr = os.Stderr, os.Stderr
		if err := setup.Run(); err != nil {
			return fmt.Errorf("setup: %w", err)
		}
	}
	var results []result
	failed := 0
	fmt.Println(heading)
	for len(rows) > 0 {
		// The rows of one workload share their builds.
		n := 1
		for n < len(rows) && rows[n].workload == rows[0].workload {
			n++
		}
		times := timer{r.Cache, e}.measure(rows[:n])
		for _, x := range rows[:n] {
			result, err := x.compare(times)
			if err != nil {
				failed++
				fmt.Printf("%s: FAILED: %v\n", x.name(), err)
				continue
			}
			fmt.Println(result)
			results = append(results, result)
		}
		rows = rows[n:]
	}
	if r.Pattern == nil || r.Update {
		if err := store(suite, all, results, r.Pattern != nil); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d rows failed", failed)
	}
	return nil
}
