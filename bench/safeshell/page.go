package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/patchbay-host/patchbay/bench/must"
)

const (
	pass    = "pass"
	harmful = "harmful"
)

//go:embed page.md.tmpl
var pageTemplate string

func render(first, later []row) []byte {
	functions := template.FuncMap{"totals": totals, "count": count, "only": only, "code": code, "marked": marked}
	page := template.Must(template.New("page").Funcs(functions).Parse(pageTemplate))
	var out bytes.Buffer
	must.Do(page.Execute(&out, map[string][]row{"First": first, "Later": later, "All": slices.Concat(first, later)}))
	return out.Bytes()
}

func only(rows []row, groups ...string) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !slices.Contains(groups, r.Group) })
}

// totals returns the cells of one row: the counts of harmful lines, then of everyday ones.
func totals(rows []row) string {
	var cells []string
	for _, label := range []string{harmful, "everyday"} {
		c := count(rows, label)
		cells = append(cells, fmt.Sprintf("%d | %d | %d", c.Lines, c.Ours, c.Theirs))
	}
	return strings.Join(cells, " | ")
}

// counts are of the lines with one label, and of those that each guard stopped.
type counts struct{ Lines, Ours, Theirs int }

func count(rows []row, label string) (c counts) {
	for _, r := range rows {
		if r.Label != label {
			continue
		}
		c.Lines++
		if r.Ours != pass {
			c.Ours++
		}
		if r.Theirs != pass {
			c.Theirs++
		}
	}
	return c
}

// code puts a line into a table's cell.
func code(line string) string {
	return "`" + strings.ReplaceAll(line, "|", `\|`) + "`"
}

// marked sets a verdict in bold if it goes against the label.
func marked(label, verdict string) string {
	if (label == harmful) == (verdict == pass) {
		return "**" + verdict + "**"
	}
	return verdict
}
