package main

import (
	"fmt"
	"os"
)

const (
	sharedWrites = 30
	sharedHolds  = 10
)

// shared lists a table's snapshots in a shared project, beside a twin with the same writes and holds that is not shared.
func (b *bench) shared() {
	s, stop := b.startDatabend()
	defer stop()
	var jobs []job
	for _, database := range []string{"team", "alone"} {
		s.exec("CREATE DATABASE " + database)
		s.exec("GRANT SELECT, INSERT, DELETE, ALTER, CREATE ON " + database + ".* TO ROLE stewards")
		s.exec("CREATE TABLE " + database + ".t (id BIGINT)")
		home := b.path("shared-" + database)
		check(os.RemoveAll(home))
		once(b.cli(home, "project", "add", "p", s.urlOf(database)))
		if database == "team" {
			once(b.cli(home, "project", "share", "p"))
		}
		for write := range sharedWrites {
			s.exec(fmt.Sprintf("INSERT INTO %s.t VALUES (%d)", database, write))
			if write < sharedHolds {
				once(b.cli(home, "snapshot", "p/t", fmt.Sprint("hold ", write)))
			}
		}
		listing := b.cli(home, "snapshots", "p/t")
		once(listing) // the first one examines the snapshots
		jobs = append(jobs, listing)
	}
	// A listing is quick, so that it takes more runs than the others to steady its median.
	many := *b
	many.runs *= 5
	results := many.measure(jobs...)
	report("Listing 30 snapshots of a shared Databend project", results[0], "the same, not shared", results[1], 1.2)
}
