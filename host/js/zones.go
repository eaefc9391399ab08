package js

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for a machine that has no zones of its own
)

// zoneName also keeps out the files that lie beside the zones, such as
// "localtime" and "right/UTC", whose names begin in lower case.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[\w+-]+){0,2}$`)

var word = regexp.MustCompile(`[a-z]+`)

// zones holds those that were found, by their name in lower case. The zone
// database bounds it.
var zones sync.Map

// findZone returns nil for an unknown name. JavaScript ignores a name's case
// and Go has no list of names, so it tries the usual spellings.
func findZone(name string) *time.Location {
	lower := strings.ToLower(name)
	if zone, ok := zones.Load(lower); ok {
		return zone.(*time.Location)
	}
	capitalised := word.ReplaceAllStringFunc(lower, func(w string) string { return strings.ToUpper(w[:1]) + w[1:] })
	for _, spelling := range []string{name, capitalised, strings.ToUpper(name)} {
		if spelling == "Local" || !zoneName.MatchString(spelling) {
			continue
		}
		if zone, err := time.LoadLocation(spelling); err == nil {
			zones.Store(lower, zone)
			return zone
		}
	}
	return nil
}

// localZoneName is what Go calls "Local", or "" if the machine does not say.
var localZoneName = sync.OnceValue(func() string {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name, _ = os.Readlink("/etc/localtime") // a copy has no name
	}
	if _, inDatabase, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = inDatabase
	}
	if zone := findZone(strings.TrimPrefix(name, ":")); zone != nil {
		return zone.String()
	}
	if abbreviation, _ := time.Now().Zone(); abbreviation == "UTC" {
		return "UTC"
	}
	return ""
})

// zoneAt takes the name of a zone, or undefined for the host's, and a Unix time
// in decimal. It returns undefined for an unknown zone.
func (g *guest) zoneAt(a arguments) value {
	g.CheckDeadline()
	zone := g.env.Now().Location()
	if a[0] != undefined {
		name, _ := g.shortText(a[0], nameBytes)
		zone = findZone(name)
	}
	if zone == nil {
		return undefined
	}
	name := zone.String()
	if zone == time.Local {
		name = localZoneName()
	}
	decimal, _ := g.shortText(a[1], nameBytes)
	seconds, _ := strconv.ParseInt(decimal, 10, 64) // the runtime wrote it
	abbreviation, offset := time.Unix(seconds, 0).In(zone).Zone()
	return g.newJSON(map[string]any{"name": name, "abbreviation": abbreviation, "offset": offset})
}
