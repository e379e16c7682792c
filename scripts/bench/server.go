package main

import (
	"bufio"
	"database/sql"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql"
)

const (
	serverBlocks = 25
	blockRows    = 80_000
	changedRows  = 100
)

// server is a test Databend, with a workspace whose project p is on it.
type server struct {
	*bench
	root    *sql.DB
	home    string
	address url.URL
}

// databend measures a diff and a mend of 100 rows beside one query that compares the two snapshots whole.
func (b *bench) databend() {
	s, stop := b.startDatabend()
	defer stop()
	s.fill("small", serverBlocks)
	s.fill("large", 10*serverBlocks)
	s.damage("large", 0)

	var byValue, byText, diffs, tenfold, mends []time.Duration
	for run := range b.runs {
		good, bad := s.damage("small", run)
		byText = append(byText, s.wholeDiff("to_string(id) AS id, customer, to_string(amount) AS amount, to_string(day) AS day, note", good, bad))
		byValue = append(byValue, s.wholeDiff("*", good, bad))

		diffs = append(diffs, s.diff("small"))
		tenfold = append(tenfold, s.diff("large"))
		mends = append(mends, once(b.cli(s.home, "undo-write", "p/small", "current", "--confirm", "small")).time)
	}
	agree("the mend", s.value("SELECT count(*) FROM small WHERE amount < 0"), "0")
	exact, quickest := result{time: median(byText)}, result{time: median(byValue)}
	diff, mend := result{time: median(diffs)}, result{time: median(mends)}
	report("Databend diff, 100 of 2,000,000 rows in 25 blocks", diff, "one whole-table SQL diff, by text", exact, 0.15)
	report("The same", diff, "one by value", quickest, 0.15)
	report("The same in ten times the table", result{time: median(tenfold)}, "the small table", diff, 1.5)
	report("Mending those rows, plan and verification included", mend, "one whole-table SQL diff, by text", exact, 0.7)
	report("The same", mend, "one by value", quickest, 0.7)
}

func (b *bench) startDatabend() (s server, stop func()) {
	command := exec.Command(filepath.Join("scripts", "test-engine"), "databend")
	command.Stderr = os.Stderr
	output := must(command.StdoutPipe())
	check(command.Start())
	address := strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
	parsed := must(url.Parse(address))
	s = server{bench: b, home: b.path("databend"), address: *parsed}
	s.root = must(sql.Open("mysql", "root@tcp("+parsed.Host+")"+parsed.Path))
	check(os.RemoveAll(s.home))
	once(b.cli(s.home, "project", "add", "p", address))
	return s, func() {
		check(command.Process.Signal(os.Interrupt))
		_ = command.Wait() // it ends by the signal
	}
}

func (s server) urlOf(database string) string {
	s.address.Path = "/" + database
	return s.address.String()
}

func (s server) exec(statement string) { must(s.root.Exec(statement)) }

func (s server) value(query string) (value string) {
	check(s.root.QueryRow(query).Scan(&value))
	return value
}

func (s server) fill(table string, blocks int) {
	log.Printf("making the Databend table %s", table)
	s.exec(fmt.Sprintf("CREATE TABLE %s (id BIGINT, customer VARCHAR, amount DECIMAL(12, 2), day DATE, note VARCHAR) row_per_block = %d", table, blockRows))
	for block := range blocks {
		s.exec(fmt.Sprintf("SETTINGS (max_threads = 1) INSERT INTO %s SELECT id, concat('customer ', to_string(id %% 5000)), 1 + id %% 9973 / 100,"+
			" to_date(19000 + id %% 700), md5(to_string(id)) FROM (SELECT number + %d AS id FROM numbers(%d))", table, block*blockRows, blockRows))
	}
	agree("the blocks", s.value("SELECT block_count FROM fuse_snapshot(database(), '"+table+"') LIMIT 1"), fmt.Sprint(blocks))
}

// damage changes some neighbouring rows, and returns the snapshots from before and after.
func (s server) damage(table string, run int) (good, bad string) {
	current := "SELECT snapshot_id FROM fuse_snapshot(database(), '" + table + "') LIMIT 1"
	good = s.value(current)
	first := 1_000_000 + run*changedRows // undoing a write moves its rows to a block of their own
	s.exec(fmt.Sprintf("UPDATE %s SET amount = -amount WHERE id >= %d AND id < %d", table, first, first+changedRows))
	return good, s.value(current)
}

func (s server) diff(table string) time.Duration {
	diff := once(s.cli(s.home, "diff", "p/"+table, "--limit", "200"))
	agree("the Databend diff", counts(diff.output), fmt.Sprint(0, 0, changedRows, changedRows))
	return diff.time
}

// wholeDiff times a count of the small table's rows that do not cancel. Comparing their texts is exact, and is what
// Lookback does where it cannot skip blocks. Comparing their values is quicker, and takes -0.0 for 0.0.
func (s server) wholeDiff(columns, from, to string) time.Duration {
	started := time.Now()
	differing := s.value(fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM (SELECT %[1]s, -1 AS w FROM small AT (SNAPSHOT => '%[2]s')"+
		" UNION ALL SELECT %[1]s, 1 AS w FROM small AT (SNAPSHOT => '%[3]s')) GROUP BY id, customer, amount, day, note HAVING sum(w) <> 0)", columns, from, to))
	agree("the whole-table diff", fmt.Sprint(2*changedRows), differing)
	return time.Since(started)
}
