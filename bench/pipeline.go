package main

import (
	"fmt"
	"strings"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/bench/must"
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
