package host

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/host/sandbox"
	"github.com/patchbay-host/patchbay/internal/base/text"
	"github.com/patchbay-host/patchbay/registry"
)

// LogLine is a line of a plugin's log: its own, or the host's about it.
type LogLine struct {
	Time   time.Time `json:"time,omitzero"`
	Plugin string    `json:"plugin"`
	Level  string    `json:"level"`
	Text   string    `json:"text"`
}

func (p *plugin) log(level, line string) {
	if observe := p.host.config.OnLog; observe != nil {
		observe(LogLine{p.host.registry.Clock.Now(), p.id, level, text.CutBytes(line, p.host.limits.LogLineBytes)})
	}
}

type logInput struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

func (p *plugin) writeLog(_ *registry.Call, in logInput) (registry.None, error) {
	p.log(cmp.Or(in.Level, "info"), in.Text)
	return registry.None{}, nil
}

func (p *plugin) countDroppedLines(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.health.droppedLines += n
}

// print turns standard output and error into log lines. One write may hold
// millions, so the rest of it is dropped as soon as one is refused.
func (p *plugin) print(stream sandbox.Stream, written []byte) {
	for len(written) > 0 {
		piece, rest, complete := bytes.Cut(written, []byte("\n"))
		room := p.host.limits.LogLineBytes - len(p.output[stream])
		p.output[stream] = append(p.output[stream], piece[:min(len(piece), room)]...)
		if written = rest; complete && !p.flushLine(stream) {
			p.countDroppedLines(bytes.Count(rest, []byte("\n")))
			return
		}
	}
}

func (p *plugin) flushOutput() {
	for stream, line := range p.output {
		if len(line) > 0 {
			p.flushLine(sandbox.Stream(stream))
		}
	}
}

func (p *plugin) flushLine(stream sandbox.Stream) bool {
	line := logInput{Level: "info", Text: strings.TrimSuffix(string(p.output[stream]), "\r")}
	if stream == sandbox.Stderr {
		line.Level = "error"
	}
	p.output[stream] = p.output[stream][:0]
	_, err := p.invoke(p.ctx, registry.Request{Operation: "log", Input: registry.MustEncode(line)})
	return err == nil
}
