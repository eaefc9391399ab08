package text

import "strings"

// Nearest returns the candidate that takes the fewest edits to reach from
// word, ignoring case; completing word counts as one, and the first wins a tie.
// It returns "" for no candidates.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(CutBytes(word, 200))
	nearest, least := "", -1
	for _, candidate := range candidates {
		d := distance(word, strings.ToLower(candidate))
		if strings.HasPrefix(strings.ToLower(candidate), word) {
			d = min(d, 1)
		}
		if least < 0 || d < least {
			nearest, least = candidate, d
		}
	}
	return nearest
}

// distance is Levenshtein's, over bytes.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
