package main

import (
	"bufio"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// iceberg measures a diff of 1% of a table beside a scan of both snapshots with PyIceberg and a join in DuckDB.
func (b *bench) iceberg() {
	script := filepath.Join("scripts", "test-engine")
	catalog := exec.Command(script, "iceberg")
	catalog.Stderr = os.Stderr
	output := bufio.NewReader(must(catalog.StdoutPipe()))
	check(catalog.Start())
	defer catalog.Process.Signal(os.Interrupt) //nolint:errcheck // it also ends with this process
	address := strings.TrimSpace(must(output.ReadString('\n')))

	python := strings.TrimSpace(once(job{args: []string{script, "python"}}).output)
	peer := func(command string, args ...string) job {
		program := []string{python, filepath.Join("scripts", "bench", "with_pyiceberg.py"), command, "http://" + must(url.Parse(address)).Host}
		return job{args: append(program, args...)}
	}
	home := b.path("iceberg")
	check(os.RemoveAll(home))
	once(b.cli(home, "project", "add", "p", address))
	rows := int(6_000_000 * b.scale)
	for _, table := range []string{"appended", "changed"} {
		log.Printf("making the Iceberg table %s", table)
		once(peer("fill", table, fmt.Sprint(rows)))
		results := b.measure(b.cli(home, "diff", "p/"+table, "before", "after", "--key", "id", "--limit", "200"), peer("diff", table))
		agree("the Iceberg diff", counts(results[0].output), results[1].output)
		report(fmt.Sprintf("Iceberg diff, 1%% of %d rows %s", rows, table), results[0], "PyIceberg and a join in DuckDB", results[1], 0.1)
	}
	export := once(b.cli(home, "export", "p/changed", filepath.Join(home, "changed.csv"), "--allow-large"))
	fmt.Printf("Exporting a whole Iceberg snapshot: %s%s\n", export, verdict(float64(export.memory), memoryTarget))
}
