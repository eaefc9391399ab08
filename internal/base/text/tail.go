package text

import (
	"fmt"
	"strings"
)

// tailBytes holds a few lines, which is where programs say why they failed.
const tailBytes = 600

// Tail is a writer that keeps the end of a program's diagnostics.
type Tail struct {
	kept    []byte
	written int
}

func (t *Tail) Write(p []byte) (int, error) {
	t.written += len(p)
	t.kept = append(t.kept, p[max(len(p)-tailBytes, 0):]...)
	t.kept = t.kept[max(len(t.kept)-tailBytes, 0):]
	return len(p), nil
}

// String returns what was kept, as one line. It drops a first word that may have
// been cut, since the end of a key could not be told for one, and masked.
func (t *Tail) String() string {
	line := Line(strings.ToValidUTF8(string(t.kept), ""))
	if _, rest, hasMore := strings.Cut(line, " "); hasMore && t.written > tailBytes {
		return rest
	}
	return line
}

// Explain adds the program's last words, if it had any, to its failure.
func (t *Tail) Explain(err error) error {
	if said := t.String(); said != "" {
		return fmt.Errorf("%s (%w)", said, err)
	}
	return err
}
