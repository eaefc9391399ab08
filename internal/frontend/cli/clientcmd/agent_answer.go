package clientcmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/internal/frontend/cli/cmdio"
	"github.com/patchbay-host/patchbay/registry"
)

// answer prints the one JSON value of a call, and returns its exit code.
func (call *agentCall) answer(w io.Writer, result json.RawMessage, failure error) error {
	envelope := map[string]any{"v": 2, "ok": failure == nil, "requestId": call.id}
	if failure != nil {
		envelope["error"] = abi.AsError(failure)
	} else {
		envelope["result"] = result
	}
	if call.version != "2" {
		older, err := inVersion1(envelope)
		if err != nil {
			return err
		}
		envelope = older
	}
	if err := cmdio.PrintJSONLine(w, registry.MustEncode(envelope)); err != nil {
		return cmdio.ExitError{Code: exitUncertain, Err: err}
	}
	if exit, failed := errors.AsType[cmdio.ExitError](failure); failed {
		return cmdio.ExitError{Code: exit.Code}
	}
	return nil
}

// inVersion1 returns a copy of envelope in which counts of bytes are decimal
// strings, since JavaScript would round those past 53 bits.
func inVersion1(envelope map[string]any) (map[string]any, error) {
	encoded, err := json.Marshal(envelope)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var older map[string]any
	if err := decoder.Decode(&older); err != nil {
		return nil, err
	}
	older["v"] = 1
	quoteSizes(older)
	return older, nil
}

func quoteSizes(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			quoteSizes(item)
		}
	case map[string]any:
		for key, member := range value {
			if number, is := member.(json.Number); is && strings.HasSuffix(key, "Bytes") {
				value[key] = number.String()
			}
			quoteSizes(member)
		}
	}
}
