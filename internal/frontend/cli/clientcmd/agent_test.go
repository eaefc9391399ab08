package clientcmd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/mtp/transfer"
)

func TestTheGuideCoversEveryMethodAndCode(t *testing.T) {
	names := AgentMethods()
	for code := range transfer.NextActions {
		names = append(names, fmt.Sprintf("`%s`", code))
	}
	for _, name := range names {
		if !strings.Contains(agentGuide, name) {
			t.Errorf("the guide does not mention %s", name)
		}
	}
}
