// Nearby finds the nearest items in word lists, tables, hashes, places,
// embeddings and sequences, exactly. Run nearby --help, or see docs/command.md.
package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
)

// A command has its flags in a struct, whose Run method runs it.
type command struct {
	name, help string
	flags      any
}

var commands = []command{
	{"search", "Find the items nearest to each query.", new(searchCommand)},
	{"link", "Find the rows of two tables that are the same thing.", new(linkCommand)},
	{"dedupe", "Group the duplicates in a table or a folder, or write it without them.", new(dedupeCommand)},
	{"join", "Pair the rows of one or two files by a distance of your choice.", new(joinCommand)},
	{"build", "Save an index, which the other commands open at once.", new(buildCommand)},
	{"medoids", "Choose the k items with the least total distance to the rest.", new(medoidsCommand)},
	{"compare", "Measure each search structure on your data.", new(compareCommand)},
	{"partition", "Run one step of a join on many machines.", new(partitionCommand)},
}

const description = `Find the nearest items in your files, exactly.

Examples:

  nearby search words.txt recive -k 3
  nearby link a.csv b.csv -o links.csv --report review.html
  nearby dedupe customers.csv --keep fullest -o clean.csv
  nearby join a.csv b.csv --columns name,street --metric jaccard -k 1
  nearby join photos/ --within 6 --groups
  nearby join customers.csv stores.csv --columns lat,lon
  nearby medoids customers.csv -k 5
  nearby build embeddings.npy --metric cosine -o embeddings.nearby
  nearby compare words.txt`

func main() {
	run, err := parse(arguments(os.Args[1:]))
	if err != nil {
		fmt.Fprintf(os.Stderr, "nearby: %v\nRun nearby --help for examples.\n", err)
		os.Exit(2)
	}

	// A closed pipe needs no handler: it ends a Go program quietly.
	out := &output{console: console.New()}
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	done := budget.Exceeded // which ends a command just as its own error does
	go func() { done <- run.Run(out) }()
	select {
	case s := <-signals:
		out.close()
		number, _ := s.(syscall.Signal)
		os.Exit(128 + int(number))
	case err := <-done:
		out.close()
		if err != nil {
			out.console.Note("%v", err)
			os.Exit(1)
		}
	}
}

func parse(args []string) (*kong.Context, error) {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(info.Main.Version, version)
	}
	options := []kong.Option{kong.Name("nearby"), kong.Description(description), kong.Vars{"version": "nearby " + version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}), kong.WithHyphenPrefixedParameters(true)}
	// Describing all commands to kong would take a sixth of a small job's time.
	named := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	for i, c := range commands {
		if named < 0 || named == i {
			options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags))
		}
	}
	var flags struct {
		Version kong.VersionFlag `help:"Show the version."`
	}
	run, err := kong.Must(&flags, options...).Parse(args)
	if err != nil {
		return nil, err
	}
	for _, p := range run.Path {
		if err := checkValue(p, args); err != nil {
			return nil, err
		}
	}
	return run, nil
}

var flagName = regexp.MustCompile(`^--?[a-zA-Z]`)

// checkValue refuses what an unset shell variable leaves: an empty name, or the next flag in its place.
func checkValue(p *kong.Path, args []string) error {
	given := p.Positional
	if p.Flag != nil {
		given = p.Flag.Value
	}
	if given == nil {
		return nil
	}
	value := reflect.Indirect(given.Target)
	if (given.Target.Kind() == reflect.String || given.IsSlice()) && value.Len() == 0 {
		return fmt.Errorf("%s is empty", given.ShortSummary())
	}
	if given.IsSlice() {
		value = value.Index(0)
	}
	if p.Flag != nil && value.Kind() == reflect.String && flagName.MatchString(value.String()) && slices.Contains(args, value.String()) {
		return fmt.Errorf("--%s needs a value before %s; if that is its value, write --%[1]s=%[2]s", given.Name, value.String())
	}
	return nil
}

var negative = regexp.MustCompile(`^-\.?\d`)

// arguments hides a query such as -33.9,151.2 from the flag parser behind a space.
func arguments(args []string) []string {
	if len(args) == 0 || args[0] == "help" {
		return append(args[min(len(args), 1):], "--help")
	}
	for i := 1; i < len(args); i++ {
		if negative.MatchString(args[i]) && (!strings.HasPrefix(args[i-1], "-") || strings.ContainsAny(args[i], ",; ")) {
			args[i] = " " + args[i]
		}
	}
	return args
}
