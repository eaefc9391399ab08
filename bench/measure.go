package main

import (
	"fmt"
	"slices"
	"time"
)

const (
	rounds    = 21
	roundTime = 60 * time.Millisecond
)

// side does the work once, and returns its output.
type side func() string

// race gives the sides turns, and returns for each the median of its rounds'
// mean times. A mean includes the garbage collection that a side causes.
func race(want string, sides ...side) []time.Duration {
	times := make([][]time.Duration, len(sides))
	for range rounds + 1 {
		for i, run := range sides {
			began, calls := time.Now(), 0
			for ; calls == 0 || time.Since(began) < roundTime; calls++ {
				expect(run(), want)
			}
			times[i] = append(times[i], time.Since(began)/time.Duration(calls))
		}
	}
	medians := make([]time.Duration, len(sides))
	for i := range sides {
		medians[i] = percentile(times[i][1:], 50) // the first round warms up
	}
	return medians
}

// latency times single calls, in turns of batch, and returns each side's p50.
func latency(want string, turns, batch int, sides ...side) []time.Duration {
	times := make([][]time.Duration, len(sides))
	for range turns {
		for i, run := range sides {
			for range batch {
				began := time.Now()
				output := run()
				times[i] = append(times[i], time.Since(began))
				expect(output, want)
			}
		}
	}
	medians := make([]time.Duration, len(sides))
	for i := range sides {
		medians[i] = percentile(times[i], 50)
	}
	return medians
}

func expect(got, want string) {
	if got != want {
		panic(fmt.Sprintf("the outputs differ:\n got %.300q\nwant %.300q", got, want))
	}
}

// percentile uses the nearest rank.
func percentile[T ~int64](samples []T, p int) T {
	return slices.Sorted(slices.Values(samples))[(len(samples)*p+99)/100-1]
}

func printRow(work, ours, theirs, result, target, verdict string) {
	fmt.Printf("%-36s %10s  %-30s %-14s %-14s %s\n", work, ours, theirs, result, target, verdict)
}

func report(work, ours, theirs, result, target string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	printRow(work, ours, theirs, result, target, verdict)
}

func short(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprintf("%.1f µs", float64(d)/1e3)
	}
	return fmt.Sprintf("%.2f ms", float64(d)/1e6)
}

func reportFaster(work, peer string, times []time.Duration, target float64) {
	ratio := float64(times[1]) / float64(times[0])
	report(work, short(times[0]), peer+" "+short(times[1]), fmt.Sprintf("%.1f× faster", ratio), fmt.Sprintf("%g× or more", target), ratio >= target)
}

func reportCost(work, peer string, times []time.Duration, target float64) {
	ratio := float64(times[0]) / float64(times[1])
	report(work, short(times[0]), peer+" "+short(times[1]), fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("at most %g×", target), ratio <= target)
}
