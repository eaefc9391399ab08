package rules_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/internal/guard/rules"
)

func TestAReplyFitsTheHookAndHidesNoObjection(t *testing.T) {
	catalogue := guests.Catalogue(t, nil)
	call := topics.OnToolCall{Tool: topics.Tool{Commands: []topics.ShellCommand{{Program: "make", Argv: []string{"make"}}}}}
	for count, last := range map[int]string{1: "", 2: "r1", 101: "r100", 102: "more-rules"} {
		var file []byte
		for i := range count {
			file = fmt.Appendf(file, "[[rule]]\nid = 'r%d'\ncommand = 'make'\ndecision = 'ask'\n", i)
		}
		set, err := rules.Parse(t.Context(), file, catalogue.Bounds())
		if err != nil {
			t.Fatal(err)
		}
		encoded, err := set.Reply(t.Context(), call, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := catalogue.Hook(abi.OnToolCall).Reply.ValidateExact(encoded); err != nil {
			t.Errorf("%d rules: %v", count, err)
		}
		var reply struct {
			Rule string
			Also []rules.Objection
		}
		err = json.Unmarshal(encoded, &reply)
		if err != nil || reply.Rule != "r0" || reply.Also == nil || len(reply.Also) != min(count-1, 100) || last != "" && reply.Also[len(reply.Also)-1].Rule != last {
			t.Errorf("%d rules reply %s", count, encoded)
		}
	}
}

func TestTheManualsRulesHold(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(guests.Root(), "docs", "rules.md"))
	if err != nil {
		t.Fatal(err)
	}
	var file []byte
	for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(page, -1) {
		file = append(file, block[1]...)
	}
	set, err := rules.Parse(t.Context(), file, guests.Catalogue(t, nil).Bounds())
	if err != nil {
		t.Fatal(err)
	}
	if written := strings.Count(string(page), "\n[[rule]]"); set.Len() != written || set.Examples() == 0 {
		t.Errorf("checked %d of %d rules, with %d examples", set.Len(), written, set.Examples())
	}
}
