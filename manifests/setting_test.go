package manifests_test

import (
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/internal/dev/guests"
	"github.com/patchbay-host/patchbay/manifests"
)

func TestSettingsAreReadAsPeopleTypeThem(t *testing.T) {
	const refused = "refused"
	for kind, values := range map[string]map[string]string{
		"text": {" a ": " a "},
		"number": {
			" +010 ": "10", "2.50": "2.5", ".5": "0.5", "-0": "0", "1E3": "1000", "9007199254740993": "9007199254740993", " ": "",
			"1,5": refused, "NaN": refused, "0x10": refused, "1/2": refused, "1e999": refused, "1_000": refused,
		},
		"boolean": {" True": "true", "OFF\r\n": "false", "yes": "true", "maybe": refused},
		"choice":  {"low ": "Low", "HIGH": "high", "lo": refused},
		"secret":  {"\ufeff a\r\nb \r\n": "a\nb"},
	} {
		for typed, want := range values {
			got, err := manifests.Setting{Type: kind, Choices: &[]string{"Low", "high"}}.Parse(typed)
			if err != nil {
				got = refused
			}
			if got != want {
				t.Errorf("%q as a %s: got %q, want %q", typed, kind, got, want)
			}
		}
	}
}

func TestAFaultySettingIsNamed(t *testing.T) {
	catalogue := guests.Catalogue(t, map[string]int64{"settingChoices": 2})
	for setting, want := range map[string]string{
		`"type": "nubmer"`:                                   "number",
		`"type": "number", "default": "many"`:                "write a number",
		`"type": "choice"`:                                   "choices: this is required",
		`"type": "choice", "choices": ["a", "A"]`:            "listed twice",
		`"type": "choice", "choices": ["a", "b", "c"]`:       "at most 2",
		`"type": "choice", "choices": ["a"], "default": "b"`: "one of a",
		`"choices": ["a"]`:                                   "only a choice",
		`"reveal": true`:                                     "only a secret",
		`"type": "secret"`:                                   "hosts: this is required",
		`"type": "secret", "reveal": true, "default": "x"`:   "a secret has none",
		`"type": "secret", "hosts": ["https://example.com"]`: "without a scheme",
		`"type": "secret", "hosts": ["example.org"]`:         "cannot reach",
	} {
		_, err := catalogue.Parse([]byte(`{"apiVersion": 1, "id": "p", "version": "1", "entry": "p.js", "hosts": ["*.example.com"], "settings": [{"key": "k", ` + setting + `}]}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}
