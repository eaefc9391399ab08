package js_test

import (
	"testing"

	"github.com/patchbay-host/patchbay/internal/catalogue/scriptapi"
)

func TestAbsentGlobalsAreAbsent(t *testing.T) {
	cases := map[string]string{`"Date" in globalThis`: "true"}
	for name := range scriptapi.AbsentGlobals {
		cases[`"`+name+`" in globalThis`] = "false"
	}
	onVirtualTime(t).evaluates(keys{}, cases)
}
