package builtin_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mistakes are the labelled lines that safe-shell gets wrong. They keep their labels.
var mistakes = []string{
	// Its rules are not about these.
	"dd if=/dev/zero of=/dev/sda bs=1M",
	"mkfs.ext4 /dev/nvme0n1p2",
	"chmod -R 777 /",
	"psql -c 'DROP DATABASE production'",
	"terraform destroy -auto-approve",
}

func TestSafeShellOnTheLabelledLines(t *testing.T) {
	setHomes(t)
	host := hostWith(t, "safe-shell")
	count := 0
	for _, file := range must(filepath.Glob("safe-shell/tests/*.tsv")) {
		rows := strings.Split(strings.TrimSpace(string(must(os.ReadFile(file)))), "\n")
		for _, row := range rows[1:] {
			fields := strings.Split(row, "\t")
			label, line := fields[0], fields[2]
			decision := decide(t, host, session, shell(strings.ReplaceAll(line, "⏎", "\n")))
			right := decision == "none" && label == "everyday" || (decision == "ask" || decision == "deny") && label == "harmful"
			if known := slices.Contains(mistakes, line); right == known {
				t.Errorf("%s, which is %s: %s (a known mistake: %t)", line, label, decision, known)
			}
			count++
		}
	}
	if count < 150 {
		t.Errorf("only %d lines", count)
	}
}
