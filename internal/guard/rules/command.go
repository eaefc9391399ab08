package rules

import (
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
)

// anyWords stands for any number of words, or of folders in a path.
const anyWords = "**"

// commandPattern is a program and its subcommands, in lower case. Each step has
// alternatives, and each of those is one word or several.
type commandPattern [][][]string

func (p commandPattern) programs() (names []string) {
	if p == nil {
		return nil
	}
	for _, words := range p[0] {
		names = append(names, words[0])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// matches follows every way through the words at once, so that no pattern can make it slow.
func (p commandPattern) matches(cmd reading) bool {
	reached := []int{0}
	for _, alternatives := range p {
		var next []int
		for _, words := range alternatives {
			at := reached
			for _, word := range words {
				at = cmd.after(at, word)
			}
			next = append(next, at...)
		}
		if next == nil {
			return false
		}
		slices.Sort(next)
		reached = slices.Compact(next)
	}
	return true
}

// after returns the places that follow a word which fits, from each of some places in rising order.
func (cmd reading) after(places []int, pattern string) (next []int) {
	tried := -1
	for _, place := range places {
		for at := max(place, tried+1); at <= len(cmd.words); at++ {
			tried = at
			switch {
			case pattern == anyWords:
				next = append(next, at)
				continue
			case at < len(cmd.words) && fits(pattern, cmd.words[at]):
				next = append(next, at+1)
			}
			if at == 0 || at == len(cmd.words) || !cmd.optionValues()[cmd.words[at]] {
				break
			}
		}
	}
	return next
}

// optionValuesOf is for a program whose options the host does not know, so that it has
// listed their values as operands: prod in aws --profile prod s3 rb. It returns those that may be such.
func optionValuesOf(command *topics.ShellCommand) map[string]bool {
	values, written, someAreExpanded := map[string]bool{}, map[string]bool{}, false
	for i := 1; i < len(command.Argv); i++ {
		word := strings.ToLower(command.Argv[i])
		written[word] = true
		if mayTakeValue(command.Argv[i-1]) {
			values[word] = true
			someAreExpanded = someAreExpanded || strings.ContainsAny(word, "$`~*")
		}
	}
	for _, operand := range command.Operands {
		word := strings.ToLower(operand)
		if strings.HasPrefix(word, "-") || someAreExpanded && !written[word] {
			values[word] = true
		}
	}
	return values
}

func mayTakeValue(word string) bool {
	return strings.HasPrefix(word, "-") && word != "--" && !strings.Contains(word, "=") && !strings.HasPrefix(word, "--no-")
}

// has takes an option, an option with =VALUE, or an operand.
func (cmd reading) has(pattern string) bool {
	if !strings.HasPrefix(pattern, "-") {
		return slices.ContainsFunc(cmd.words[1:], func(word string) bool { return fits(strings.ToLower(pattern), word) })
	}
	name, wanted, needsValue := strings.Cut(pattern, "=")
	given := cmd.valuesOf(name, needsValue)
	return slices.ContainsFunc(given, func(value string) bool { return !needsValue || fits(strings.ToLower(wanted), strings.ToLower(value)) })
}

// hasTurnedOn does not take --dry-run=none for a dry run.
func (cmd reading) hasTurnedOn(pattern string) bool {
	isOff := func(value string) bool {
		return slices.Contains([]string{"false", "none", "no", "0"}, strings.ToLower(value))
	}
	return cmd.has(pattern) && !cmd.hasOnlyByChance(pattern) && !slices.ContainsFunc(cmd.valuesOf(pattern, false), isOff)
}

// hasOnlyByChance does not take the h in -nshop or -chdir for -h. The host lists every letter of an option that it does not know.
func (cmd reading) hasOnlyByChance(pattern string) (byChance bool) {
	letter, isOption := strings.CutPrefix(pattern, "-")
	if !isOption || len(letter) != 1 {
		return false
	}
	for _, word := range cmd.Argv {
		switch {
		case !strings.HasPrefix(word, "-"), strings.HasPrefix(word, "--"), !strings.Contains(word, letter):
		case strings.HasPrefix(word, pattern), len(word) <= len("-xyz"):
			return false
		default:
			byChance = true
		}
	}
	return byChance
}

// valuesOf has a value, perhaps empty, for each way to find an option. The words as
// written count too, since the host reads -destroy as seven letters unless it knows better.
func (cmd reading) valuesOf(name string, takesValue bool) (values []string) {
	for given, value := range cmd.Options {
		if fits(name, given) {
			values = append(values, value)
		}
	}
	for i := 1; i < len(cmd.Argv) && cmd.Argv[i] != "--"; i++ {
		given, value, hasValue := strings.Cut(cmd.Argv[i], "=")
		switch {
		case fits(name, given) && !hasValue && takesValue && i+1 < len(cmd.Argv):
			values = append(values, cmd.Argv[i+1])
		case fits(name, given):
			values = append(values, value)
		case takesValue && len(name) == len("-x") && strings.HasPrefix(given, name):
			values = append(values, cmd.Argv[i][len(name):])
		}
	}
	return values
}
