package voice_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/patchbay-host/patchbay/board/voice"
	"github.com/patchbay-host/patchbay/internal/dev/guests"
)

func outcome(said string, err error) string {
	if err != nil {
		return "failed: " + err.Error()
	}
	return said
}

func TestCommand(t *testing.T) {
	temporary, limits := t.TempDir(), guests.Catalogue(t, nil)
	t.Setenv("TMPDIR", temporary)
	for want, words := range map[string][]string{
		"from input":                       {"sh", "-c", "echo from; cat"},
		"from file input":                  {"sh", "-c", `echo "[00:00:00.000 --> 00:00:01.000]  from file"; cat "${0#-f=}"`, "-f={wav}"},
		"":                                 {"echo", " [BLANK_AUDIO]"},
		"failed: no model (exit status 2)": {"sh", "-c", "echo no model >&2; exit 2"},
		"failed: it printed more than 65536 bytes": {"yes"},
	} {
		if got := outcome(voice.Command{Words: words, Limits: limits}.Transcribe(t.Context(), []byte("input"))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("a recording was left behind: %v", left)
	}
}

func TestEndpoint(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/audio/transcriptions", func(w http.ResponseWriter, r *http.Request) {
		file, _, err := r.FormFile("file")
		if err != nil || r.Header.Get("Authorization") != "Bearer key" {
			http.Error(w, `{"error":{"message":"wrong key: secret"}}`, http.StatusUnauthorized)
			return
		}
		recording, _ := io.ReadAll(file)
		fmt.Fprintf(w, `{"text":" %s %s %s\n"}`, recording, r.FormValue("model"), r.FormValue("language"))
	})
	routes.Handle("/moved/", http.RedirectHandler("/v1/audio/transcriptions", http.StatusTemporaryRedirect))
	routes.HandleFunc("/page/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	server := httptest.NewServer(routes)
	defer server.Close()

	for _, c := range []struct{ path, key, want string }{
		{"/v1/", "key", "sound whisper-1 de"},
		{"/v1/audio/transcriptions", "key", "sound whisper-1 de"},
		{"/v1", "secret", "failed: the endpoint answered 401 Unauthorized; check its API key"},
		{"/moved", "key", "failed: the endpoint answered 307"},
		{"/page", "key", "failed: the endpoint's answer is not JSON"},
	} {
		endpoint := voice.Endpoint{URL: server.URL + c.path, Language: "de", APIKey: c.key, Limits: guests.Catalogue(t, nil)}
		if got := outcome(endpoint.Transcribe(t.Context(), []byte("sound"))); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}

func TestSoundsAloneAreNoSpeech(t *testing.T) {
	transcribe := func(printed string) string {
		return outcome(voice.Command{Words: []string{"cat"}, Limits: guests.Catalogue(t, nil)}.Transcribe(t.Context(), []byte(printed)))
	}
	for _, sounds := range []string{
		"(keyboard clicking) [Music]", " (gentle music)\n (gentle music)\n", "* DING *", "**coughs**", "[Applause from the left].", "- (laughs) - (sighs)",
		"(笑)", "（音乐）", "[無音]", "【拍手】", "[музыка]", "♪", "♪♪ la la ♪♪", "...", "[00:00:00.000 --> 00:00:02.000]   [ Silence ]",
	} {
		if got := transcribe(sounds); got != "" {
			t.Errorf("%q became %q", sounds, got)
		}
	}
	for _, speech := range []string{"Delete the branch (the old one).", "Print items[i]", "2 * 3 * 4", "(coughs) Run the tests", "修复测试（全部）", "42", "(go on"} {
		if got := transcribe(speech); got != speech {
			t.Errorf("%q became %q", speech, got)
		}
	}
}
