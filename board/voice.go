package board

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/registry"
)

// Transcriber turns speech into text. It must be safe for concurrent use.
type Transcriber interface {
	Transcribe(ctx context.Context, wav []byte) (string, error)
}

// voice answers with the new job.
func (h *Hub) voice(ctx context.Context, call *registry.Call, in struct{ SessionID string }) (json.RawMessage, error) {
	if h.config.Transcriber == nil {
		return nil, abi.Errorf(abi.OperationUnavailable, "voice is unavailable, because the host has no transcriber").Next("patchbay doctor says how to add one")
	}
	clip, err := h.checkAudio(call.Body, h.registry.Limits.VoiceBytes)
	if err != nil {
		return nil, err
	}
	if clip.Duration() < h.registry.Limits.VoiceMin {
		return nil, abi.Errorf(abi.InvalidInput, "the recording is too short")
	}
	done, err := h.beginSpeaking(call.Caller.ID)
	if err != nil {
		return nil, err
	}
	defer done()
	// The transcriber's decoder sees a header of ours, and none of the board's chunks.
	said, err := h.config.Transcriber.Transcribe(ctx, clip.Bytes())
	if err != nil {
		h.registry.Log.Warn("a recording was not transcribed", "board", call.Caller.ID, "error", err)
		return nil, abi.Errorf(abi.ProviderFailed, "the transcriber failed").Next("see the host's log")
	}
	if strings.TrimSpace(said) == "" {
		return nil, abi.Errorf(abi.InvalidInput, "no speech was recognised")
	}
	return registry.Ask[json.RawMessage](ctx, h.registry, call.Caller, "jobs.submit", map[string]string{"sessionId": in.SessionID, "instruction": said})
}

func (h *Hub) beginSpeaking(id string) (done func(), _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.speaking[id] || len(h.speaking) >= h.registry.Limits.ConcurrentTranscriptions {
		return nil, abi.Errorf(abi.RateLimited, "another recording is being transcribed").Next("try again in a moment")
	}
	h.speaking[id] = true
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.speaking, id)
		if p := h.paired[id]; p != nil && p.lease != nil {
			p.lastSeen = h.registry.Clock.Now()
		}
	}, nil
}
