package plugintest_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/patchbay-host/patchbay/sdk/plugin"
	"github.com/patchbay-host/patchbay/sdk/plugin/plugintest"
)

func TestAResultKeepsOrChangesItsTextBesideAdvice(t *testing.T) {
	for _, after := range []string{"as it was", "another", ""} {
		h := plugintest.New(plugin.Plugin{OnToolResult: func(c *plugin.Call, in plugin.OnToolResultInput) (string, error) {
			c.AddContext("after " + in.Ran.Name)
			c.Run("lint", "a.go")
			return after, nil
		}})
		call := h.ToolResultAfter(plugin.Ran{Name: "format"}, plugin.Tool{}, "as it was")
		advice, err := call.Advice()
		if want := (plugintest.Advice{Context: "after format", Run: "lint", Paths: []string{"a.go"}}); err != nil || call.Text != after || !reflect.DeepEqual(advice, want) {
			t.Errorf("%q: got %q, %+v, %v", after, call.Text, advice, err)
		}
	}
}

func TestAStartAndAStopAreDelivered(t *testing.T) {
	h := plugintest.New(plugin.Plugin{
		OnSessionStart: func(_ *plugin.Call, in plugin.OnSessionStartInput) (plugin.OnSessionStartReply, error) {
			return plugin.OnSessionStartReply{Context: in.Source}, nil
		},
		OnStop: func(_ *plugin.Call, in plugin.OnStopInput) (plugin.OnStopReply, error) {
			return plugin.OnStopReply{Decision: plugin.Continue, Reason: fmt.Sprint(in.Text, in.Round, in.Session.Workspace)}, nil
		},
	})
	if reply, err := h.SessionStart("compact"); err != nil || reply.Context != "compact" {
		t.Errorf("got %+v, %v", reply, err)
	}
	if reply, err := h.Stop(plugin.OnStopInput{Text: "done", Round: 2}); err != nil || reply.Reason != "done2/project" {
		t.Errorf("got %+v, %v", reply, err)
	}
}
