package main

import (
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/bench/must"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

// growth compares a turn through a hundred script plugins with one through ten.
func growth() {
	var sides []side
	for _, plugins := range []int{100, 10} {
		host := must.Get(patchbay.Open(ctx, patchbay.Config{}))
		defer host.Close()
		for i := range plugins {
			must.Get(host.Load(ctx, scriptPlugin(fmt.Sprint("p", i), `export default { onTurnInput: ({ instruction }) => instruction + "." };`), nil))
		}
		turn, marks := hookSide(host.RewriteInput, ""), strings.Repeat(".", plugins)
		sides = append(sides, func() string { return fmt.Sprint(turn() == marks) })
	}
	latency("true", 20, sides[0], sides[1]).ReportCost("A turn through 100 scripts, p50", "through 10", 15)
}

// wantedCalls compares a tool call through a hundred script guards, of which ten want it, with one through those ten.
func wantedCalls() {
	var sides []side
	for _, guards := range []int{100, 10} {
		host := must.Get(patchbay.Open(ctx, patchbay.Config{}))
		defer host.Close()
		for i := range guards {
			program := "git"
			if i < guards-10 {
				program = fmt.Sprint("tool-", i)
			}
			keys := guests.Keys{"hooks": []string{"onToolCall"}, "calls": guests.Keys{"programs": []string{program}}}
			must.Get(host.Load(ctx, guests.Script(fmt.Sprint("guard-", i), fmt.Sprintf(guardScript, fmt.Sprint("word-", guards-i)), keys), nil))
		}
		sides = append(sides, func() string {
			call := patchbay.ToolCall{Name: "Bash", Input: map[string]string{"command": "git word-1"}} // which only the last denies
			return must.Get(host.CheckToolCall(ctx, patchbay.Session{ID: "bench", Assistant: "bench", Cwd: "/"}, call)).Decision
		})
	}
	latency("deny", 20, sides[0], sides[1]).ReportCost("A call through 100 guards, ten woken, p50", "through those 10", 3)
}
