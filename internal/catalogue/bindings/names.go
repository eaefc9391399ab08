package bindings

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
)

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`IDs|[A-Z]?[a-z0-9]+|[A-Z]+`) })

// words splits "boot.click" and "deviceId" alike.
func words(name string) []string { return wordPattern().FindAllString(name, -1) }

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// snake turns "deviceId" into device_id.
func snake(name string) string { return strings.ToLower(strings.Join(words(name), "_")) }

// shouted turns "boot.click" into BOOT_CLICK.
func shouted(name string) string { return strings.ToUpper(snake(name)) }

// camel turns "deviceId" into DeviceId.
func camel(name string) string {
	var joined strings.Builder
	for _, word := range words(name) {
		joined.WriteString(capitalised(strings.ToLower(word)))
	}
	return joined.String()
}

// initialisms are the words that Go does not just capitalise.
var initialisms = []string{"CPU", "ID", "IDs", "URL", "HTTP", "UI", "CLI", "JSON", "UUID", "PID", "MCP"}

// exported turns "boot.click" into BootClick, and "deviceId" into DeviceID.
func exported(name string) string {
	var joined strings.Builder
	for _, word := range words(name) {
		for _, initialism := range initialisms {
			if strings.EqualFold(word, initialism) {
				word = initialism
			}
		}
		joined.WriteString(capitalised(word))
	}
	return joined.String()
}

func startsWithLetter(name string) bool {
	parts := words(name)
	return len(parts) > 0 && parts[0][0] > '9'
}

// letters is what two names share if some language would spell them alike.
func letters(name string) string { return strings.ReplaceAll(snake(name), "_", "") }

func checkDistinct(names []string) error {
	seen := map[string]string{}
	for _, name := range names {
		if other, taken := seen[letters(name)]; taken {
			return fmt.Errorf("%q and %q would have the same name in a plugin's code; rename one", other, name)
		}
		seen[letters(name)] = name
	}
	return nil
}

// identifiers gives each text a name that every language can spell, and tell
// from the others. A schema's keys and choices may be any text at all.
func identifiers(texts []string, fallback string) []string {
	var names, taken []string
	for _, name := range texts {
		if !startsWithLetter(name) {
			name = fallback + "." + name
		}
		for n, stem := 2, name; slices.Contains(taken, letters(name)); n++ {
			name = fmt.Sprint(stem, ".", n)
		}
		names, taken = append(names, name), append(taken, letters(name))
	}
	return names
}

// member is a property, with what to make its identifier of.
type member struct {
	shape.Property
	identifier string
	// isBody marks the text of a hook, which travels beside its JSON.
	isBody bool
}

// membersOf lists an object's properties, after the body if it has one.
func membersOf(s *shape.Shape, body string) []member {
	var members []member
	if body != "" {
		text := &shape.Shape{Type: "string", Description: "The message's body."}
		members = append(members, member{Property: shape.Property{Name: body, Required: true, Shape: text}, isBody: true})
	}
	for _, property := range s.Properties {
		members = append(members, member{Property: property})
	}
	var keys []string
	for _, m := range members {
		keys = append(keys, m.Name)
	}
	for i, identifier := range identifiers(keys, "field") {
		members[i].identifier = identifier
	}
	return members
}

// oneLine keeps a description inside its comment, and free of the invisible
// characters that compilers refuse.
func oneLine(description string) string {
	return strings.Join(strings.FieldsFunc(description, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
