package console

import (
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/registry"
)

var functions = template.FuncMap{
	"show":         show,
	"exact":        exact,
	"plainly":      plainly,
	"fold":         fold,
	"took":         took,
	"compact":      func(value any) string { return string(registry.MustEncode(value)) },
	"storageWords": storageWords,
	"join":         path.Join,
	"base":         path.Base,
	"dir":          path.Dir,
	"brief":        func(value any, n int) string { return brief(show(value), n) },
	"words":        words,
	"oneOf":        func(value any, choices ...any) bool { return slices.Contains(choices, value) },
	"has":          func(list []any, value any) bool { return slices.Contains(list, value) },
	"reversed":     reversed,
	"root":         func(list string, path any) object { return object{"List": list, "Path": path} },
	"number":       number,
	"ms":           milliseconds,
	"size":         size,
	"parents":      parents,
	"moved":        moved,
	"stage":        stage,
	"plot":         plot,
	"fields":       fieldsOf,
	"sessionsOf":   sessionsOf,
	"diffLines":    diffLines,
	"firstOf":      firstOf,
	"builtins":     builtins,
}

func words(value any) string { return strings.ReplaceAll(fmt.Sprint(value), "_", " ") }

func reversed(list []any) []any {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

func number(value any) float64 {
	n, _ := json.Number(fmt.Sprint(value)).Float64()
	return n
}

func milliseconds(value any) string {
	if ms := number(value); ms < 10 {
		return fmt.Sprintf("%.2f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", number(value))
}

// took is the time between two of the host's stamps, or "" if one is missing.
func took(from, to any) string {
	start, missing := time.Parse(time.RFC3339, fmt.Sprint(from))
	end, alsoMissing := time.Parse(time.RFC3339, fmt.Sprint(to))
	switch length := end.Sub(start); {
	case missing != nil || alsoMissing != nil:
		return ""
	case length < time.Minute:
		return fmt.Sprintf("%.1f s", length.Seconds())
	case length < time.Hour:
		return fmt.Sprintf("%d min %d s", int(length.Minutes()), int(length.Seconds())%60)
	default:
		return fmt.Sprintf("%d h %d min", int(length.Hours()), int(length.Minutes())%60)
	}
}

func size(value any) string {
	if value == nil {
		return "unknown"
	}
	n, units := number(value), []string{"KiB", "MiB", "GiB", "TiB"}
	if n < 1024 {
		return fmt.Sprintf("%.0f B", n)
	}
	power := min(int(math.Log2(n)/10), len(units))
	return fmt.Sprintf("%.1f %s", n/math.Pow(1024, float64(power)), units[power-1])
}

type folder struct{ Name, Path string }

// parents lists the folders from below the root down to at.
func parents(at string) (trail []folder) {
	for at = path.Clean("/" + at); at != "/"; at = path.Dir(at) {
		trail = append(trail, folder{path.Base(at), at})
	}
	slices.Reverse(trail)
	return trail
}

// moved returns the plugins' ids with one of them a step further, or nil if it
// is at that end already.
func moved(plugins []any, at, step int) (ids []any) {
	if at+step < 0 || at+step >= len(plugins) {
		return nil
	}
	for _, plugin := range plugins {
		ids = append(ids, plugin.(object)["id"])
	}
	ids[at], ids[at+step] = ids[at+step], ids[at]
	return ids
}

// sessionsOf keeps the sessions with an id, or with "" all of them.
func sessionsOf(sessions []any, id string) []any {
	return slices.DeleteFunc(slices.Clone(sessions), func(entry any) bool {
		return id != "" && entry.(object)["session"].(object)["id"] != id
	})
}

// chart is hook times on a logarithmic scale, in percent of the picture.
type chart struct {
	Points []point
	Lines  []gridLine
}

type point struct {
	X, Y float64
	Run  object
}

type gridLine struct {
	Y      float64
	Label  string
	Budget bool
}

// plot leaves out the calls that were skipped, which took no time of the plugin's.
func plot(runs []any, budget int) (c chart) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run any) bool { return run.(object)["outcome"] == string(registry.Skipped) })
	const fastest = 0.005
	slowest := 3 * float64(budget)
	y := func(ms float64) float64 {
		return 96 - 94*math.Log(min(max(ms, fastest), slowest)/fastest)/math.Log(slowest/fastest)
	}
	for _, ms := range []float64{0.01, 0.1, 1, 10, 100} {
		c.Lines = append(c.Lines, gridLine{Y: y(ms), Label: fmt.Sprintf("%g ms", ms)})
	}
	c.Lines = append(c.Lines, gridLine{y(float64(budget)), fmt.Sprintf("%d ms", budget), true})
	for i, entry := range runs {
		run := entry.(object)
		c.Points = append(c.Points, point{18 + 80*(float64(i)+0.5)/float64(len(runs)), y(number(run["ms"])), run})
	}
	return c
}
