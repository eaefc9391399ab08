package station

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/catalogue/extension"
	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// RunHook runs a hook that an embedder has declared. A notice is only posted.
func (s *Station) RunHook(ctx context.Context, hook *manifests.Hook, input json.RawMessage, text string) (pipeline.Answer, error) {
	if len(input) == 0 || string(input) == "null" { // as a nil map encodes
		input = registry.MustEncode(nil)
	}
	var object bytes.Buffer
	err := checkHookInput(hook, input)
	if err == nil {
		err = json.Compact(&object, input)
	}
	switch {
	case err != nil:
		return pipeline.Answer{}, abi.Errorf(abi.InvalidInput, "%s: %v", hook.Name, err)
	case hook.Body == "" && text != "":
		return pipeline.Answer{}, abi.Errorf(abi.InvalidInput, "%s is a notice, which has no text", hook.Name).Next("put the text in its input")
	case ctx.Err() != nil:
		return pipeline.Answer{}, abi.AsError(ctx.Err())
	case hook.Body == "":
		s.Registry.Publish(registry.Event{Topic: hook.Name, JSON: object.Bytes()})
		return pipeline.Answer{Decision: pipeline.None}, nil
	}
	answer := s.Host.Ask(ctx, pipeline.Question{Input: ownInput{hook.Name, object.Bytes()}, Text: text})
	if ctx.Err() != nil { // some plugins were passed by
		return answer, abi.AsError(ctx.Err())
	}
	return answer, nil
}

func checkHookInput(hook *manifests.Hook, input json.RawMessage) error {
	if err := hook.Input.ValidateExact(input); err != nil {
		return err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(input, &members); err != nil {
		return err
	}
	for key := range members {
		if err := extension.CheckMember(hook, key); err != nil {
			return err
		}
	}
	return nil
}

// ownInput is the input of a hook that has no Go type.
type ownInput struct {
	hook   string
	object []byte
}

func (in ownInput) Topic() string { return in.hook }

func (in ownInput) AppendJSON(to []byte) []byte { return append(to, in.object...) }
