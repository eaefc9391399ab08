// Package voice is the transcribers that turn a board's recording into text.
package voice

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/patchbay-host/patchbay/internal/base/procgroup"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/manifests"
)

// filePlaceholder stands for the recording's path in a command's arguments.
const filePlaceholder = "{wav}"

// Command transcribes with a program that prints the text. The recording is a
// temporary file if an argument has "{wav}" in it, and the input if none has.
type Command struct {
	Words  []string
	Limits *manifests.Catalogue
}

// Transcribe runs the program.
func (c Command) Transcribe(ctx context.Context, wav []byte) (string, error) {
	dir, err := os.MkdirTemp("", "patchbay-voice")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	cmd := exec.Command(c.Words[0])
	cmd.Stdin = bytes.NewReader(wav)
	path := filepath.Join(dir, "recording.wav")
	for _, word := range c.Words[1:] {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(word, filePlaceholder, path))
		if strings.Contains(word, filePlaceholder) {
			cmd.Stdin = nil
		}
	}
	if cmd.Stdin == nil {
		if err := os.WriteFile(path, wav, 0o600); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var diagnostics text.Tail
	said := &capped{limit: c.Limits.Bounds().TranscriptBytes, overflow: cancel}
	cmd.Stdout, cmd.Stderr = said, &diagnostics
	if err := procgroup.Run(ctx, cmd, c.Limits.Bounds().AssistantGrace); ctx.Err() != nil || err != nil {
		return "", diagnostics.Explain(cmp.Or(context.Cause(ctx), err))
	}
	return spoken(string(said.kept)), nil
}

// capped is a writer that gives up past a limit.
type capped struct {
	limit    int
	overflow func(error)
	kept     []byte
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.kept)+len(p) > c.limit {
		c.overflow(fmt.Errorf("it printed more than %d bytes", c.limit))
	} else {
		c.kept = append(c.kept, p...)
	}
	return len(p), nil
}

// Endpoint transcribes through OpenAI's API, or a server that copies it.
type Endpoint struct {
	// URL is the API's base, such as https://api.openai.com/v1. It may also be
	// the full route, if that ends in /transcriptions or /inference.
	URL string
	// Model defaults to whisper-1. Language and APIKey may be empty.
	Model, Language, APIKey string
	Limits                  *manifests.Catalogue
}

// Transcribe uploads the recording.
func (e Endpoint) Transcribe(ctx context.Context, wav []byte) (string, error) {
	request, err := e.request(ctx, wav)
	if err != nil {
		return "", err
	}
	// A redirect would take the recording somewhere that the owner did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", cmp.Or(errors.Unwrap(err), err) // without the URL, whose query may hold a key
	}
	defer response.Body.Close()
	var reply struct {
		Text  *string
		Error struct{ Message string }
	}
	err = json.NewDecoder(io.LimitReader(response.Body, int64(e.Limits.Bounds().TranscriptBytes))).Decode(&reply)
	switch {
	case response.StatusCode == http.StatusUnauthorized: // such a message quotes the key
		return "", fmt.Errorf("the endpoint answered %s; check its API key", response.Status)
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("the endpoint answered %s %s", response.Status, text.Line(reply.Error.Message))
	case err != nil || reply.Text == nil:
		return "", errors.New(`the endpoint's answer is not JSON with a "text"; check its url`)
	}
	return spoken(*reply.Text), nil
}

func (e Endpoint) request(ctx context.Context, wav []byte) (*http.Request, error) {
	route, err := url.Parse(e.URL)
	if err != nil {
		return nil, err
	}
	if last := filepath.Base(route.Path); last != "transcriptions" && last != "inference" {
		route = route.JoinPath("audio", "transcriptions")
	}
	var body bytes.Buffer // writing to which cannot fail
	form := multipart.NewWriter(&body)
	_ = form.WriteField("model", cmp.Or(e.Model, "whisper-1"))
	if e.Language != "" {
		_ = form.WriteField("language", e.Language)
	}
	file, _ := form.CreateFormFile("file", "recording.wav")
	_, _ = file.Write(wav)
	_ = form.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, route.String(), &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	if e.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+e.APIKey)
	}
	return request, nil
}

// annotation is what whisper prints besides speech: times, and [BLANK_AUDIO].
var annotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([0-9:.]+ --> [0-9:.]+|[A-Z_ ]{4,})\]`) })

// sound is how whisper describes what is no speech: (typing), [Music], *ding*, ♪ la ♪.
var sound = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\([^)]*\)|\[[^\]]*\]|（[^）]*）|【[^】]*】|\*+[^*]*\*+|[♪♫]+[^♪♫]*[♪♫]+`)
})

// spoken returns "" for a transcript of nothing but sounds. Beside speech they
// stay, since an aside or a piece of code looks the same.
func spoken(transcript string) string {
	said := text.Line(annotation().ReplaceAllString(transcript, ""))
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	if !strings.ContainsFunc(sound().ReplaceAllString(said, ""), inWord) {
		return ""
	}
	return said
}
