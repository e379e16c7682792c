// Command bench runs Lookback and its peers side by side as whole processes, checks that they agree,
// and prints the ratios. It keeps the data that it generates, so a second run is quicker.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

type bench struct {
	// dir holds the data and the workspaces.
	dir            string
	lookback, peer string
	scale          float64
	runs           int
}

type scenario struct {
	name string
	run  func(*bench)
}

// The last two work inside this process, whose peak memory a later child would be charged with.
var scenarios = []scenario{
	{"adjacent", (*bench).adjacent}, {"across", (*bench).across}, {"compare", (*bench).compare}, {"write", (*bench).write},
	{"page", (*bench).page}, {"disk", (*bench).disk}, {"trace", (*bench).trace}, {"pull", (*bench).pull},
	{"threads", (*bench).threads}, {"datacompy", (*bench).datacompy}, {"shapes", (*bench).shapes}, {"tenfold", (*bench).tenfold},
	{"undo-write", (*bench).undoWrite}, {"databend", (*bench).databend}, {"iceberg", (*bench).iceberg}, {"shared", (*bench).shared},
	{"csv-load", (*bench).loadCSV}, {"csv-compare", (*bench).compareCSV}, {"csv-export", (*bench).exportCSV},
	{"sides", (*bench).sides}, {"sql", (*bench).ask},
	{"wide", (*bench).wide}, {"doltlite", (*bench).doltlite},
	{"health-rates", (*bench).rates}, {"health-profile", (*bench).profiling}, {"health-quiet", (*bench).quiet},
	{"list", (*bench).list}, {"sorted", (*bench).sorted},
}

func main() {
	log.SetFlags(0)
	var b bench
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	flag.StringVar(&b.dir, "dir", filepath.Join(".cache", "bench"), "where to keep the data (about 15 GB)")
	flag.Float64Var(&b.scale, "scale", 1, "the TPC-H scale")
	flag.IntVar(&b.runs, "runs", 5, "how many runs each median is of")
	flag.StringVar(&b.lookback, "lookback", "", "a program to measure, such as an earlier release, instead of building this one")
	flag.Usage = func() {
		log.Printf("usage: bench [flags] [%s]...", strings.Join(names, "|"))
		flag.PrintDefaults()
	}
	flag.Parse()
	if len(os.Args) == 4 && os.Args[1] == storeCommand {
		storeRows(os.Args[2], os.Args[3])
		return
	}
	if slices.ContainsFunc(flag.Args(), func(name string) bool { return !slices.Contains(names, name) }) {
		flag.Usage()
		os.Exit(2)
	}
	b.dir = filepath.Join(must(filepath.Abs(b.dir)), fmt.Sprint("scale-", b.scale))
	check(os.MkdirAll(b.dir, 0o700))
	if b.lookback == "" {
		b.lookback = b.build("./cmd/lookback")
	}
	b.peer = b.build("./scripts/bench/peer")
	fmt.Printf("%s/%s, %d cores, TPC-H scale %g, medians of %d\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.scale, b.runs)
	for _, s := range scenarios {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), s.name) {
			s.run(&b)
		}
	}
}

func (b *bench) build(pkg string) string {
	program := b.path(filepath.Base(pkg) + ".exe") // Windows needs the ending, and the others do not mind it
	once(job{args: []string{"go", "build", "-o", program, pkg}})
	return program
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
