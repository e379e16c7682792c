package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// slowRun is the time beyond which one run of a peer is enough.
const slowRun = 30 * time.Second

// job is one process.
type job struct {
	args, env []string
	// prepare runs before each run, off the clock.
	prepare func()
}

type result struct {
	time   time.Duration
	memory int64
	output string
}

func once(j job) result {
	if j.prepare != nil {
		j.prepare()
	}
	command := exec.Command(j.args[0], j.args[1:]...)
	var output, problems bytes.Buffer
	command.Stdout, command.Stderr, command.Env = &output, &problems, append(os.Environ(), j.env...)
	started := time.Now()
	if err := command.Run(); err != nil {
		log.Fatalf("%.300s: %v\n%s", strings.Join(j.args, " "), err, problems.String())
	}
	return result{time: time.Since(started), memory: peakMemory(command.ProcessState), output: output.String()}
}

// measure runs our job and its peers in turn, so that whatever else the machine does falls on all alike. Each result
// has the median time and the highest peak of memory.
func (b *bench) measure(jobs ...job) []result {
	results, times := make([]result, len(jobs)), make([][]time.Duration, len(jobs))
	for range b.runs {
		for i, j := range jobs {
			if i > 0 && len(times[i]) > 0 && times[i][0] > slowRun {
				continue
			}
			r := once(j)
			times[i] = append(times[i], r.time)
			results[i] = result{time: median(times[i]), memory: max(r.memory, results[i].memory), output: r.output}
		}
	}
	return results
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (r result) String() string {
	if r.memory == 0 {
		return fmt.Sprintf("%.3f s", r.time.Seconds())
	}
	return fmt.Sprintf("%.3f s, %d MB", r.time.Seconds(), r.memory/1e6)
}

// report prints our time as a multiple of the peer's, against the most that it should be. A limit of 0 is no target.
func report(work string, ours result, peerName string, peer result, limit float64) {
	ratio := ours.time.Seconds() / peer.time.Seconds()
	words := fmt.Sprintf("%.2f times its time", ratio)
	if ratio < 1 {
		words = fmt.Sprintf("%.1f times faster", 1/ratio)
	}
	fmt.Printf("%s: %s | %s: %s | %s%s\n", work, ours, peerName, peer, words, verdict(ratio, limit))
	if ours.memory > memoryTarget {
		fmt.Println("  memory: MISSED")
	}
}

const memoryTarget = 1_500_000_000

// reportThreads prints the highest peak of memory among jobs that are allowed more threads than this machine may have.
func reportThreads(work string, jobs ...job) {
	var peak int64
	for _, j := range jobs {
		j.env = []string{"LOOKBACK_THREADS=16"}
		peak = max(peak, once(j).memory)
	}
	fmt.Printf("%s, with 16 threads: %d MB%s\n", work, peak/1e6, verdict(float64(peak), memoryTarget))
}

func verdict(value, limit float64) string {
	switch {
	case limit == 0:
		return ""
	case value <= limit:
		return " | met"
	}
	return " | MISSED"
}

// agree stops the benchmark unless two programs gave the same answer.
func agree(what, ours, peers string) {
	if ours, peers = strings.TrimSpace(ours), strings.TrimSpace(peers); ours != peers {
		log.Fatalf("%s: Lookback says %.200s, and the peer %.200s", what, ours, peers)
	}
}

// counts writes a diff's JSON as the baseline prints its result: added, removed, changed, and the changed cells.
func counts(output string) string {
	var d struct {
		Added, Removed, Changed int64
		Columns                 []struct{ Changed int64 }
	}
	check(json.Unmarshal([]byte(output), &d))
	var cells int64
	for _, column := range d.Columns {
		cells += column.Changed
	}
	return fmt.Sprint(d.Added, d.Removed, d.Changed, cells)
}
