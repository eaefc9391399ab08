package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/internal/base/text"
)

// The one route of a source.

// notFromPages refuses what a browser sends, since it names an Origin with every
// POST. So a page gets nowhere even with a token that has leaked.
func notFromPages(answer route) route {
	return func(r *request) reply {
		if r.Header.Get("Origin") != "" {
			return refuse(http.StatusForbidden, "a web page may not raise events")
		}
		return answer(r)
	}
}

func (s *Server) webhook(r *request) reply {
	if !strings.EqualFold(r.PathValue("name"), r.board.ID) {
		return refuse(http.StatusUnauthorized, unknownSource)
	}
	fields, err := s.readFields(r)
	if err != nil {
		return fail(err)
	}
	result, err := s.raise(r, board.Event{Name: strings.ToLower(r.PathValue("event")), Fields: fields})
	if abi.CodeOf(err) == abi.RateLimited {
		return refuse(http.StatusTooManyRequests, describe(abi.AsError(err)))
	}
	return outcome(result, err)
}

func onlyPost(r *request) reply {
	r.writer.Header().Set("Allow", http.MethodPost)
	return refuse(http.StatusMethodNotAllowed, "a source raises an event by POST /sources/NAME/EVENT")
}

// readFields tells JSON by its brace, since curl -d calls everything a form.
func (s *Server) readFields(r *request) (map[string]string, error) {
	if r.URL.RawQuery != "" {
		return nil, abi.Errorf(abi.InvalidInput, "the URL has a query").Next("put the fields in the body")
	}
	raw, err := r.read(s.limits.BoardRequestBytes)
	if err != nil {
		return nil, err
	}
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // many senders give none
	if kind == "multipart/form-data" {
		return multipartFields(r.Request, raw)
	}
	body, err := text.Decode(raw)
	switch body = bytes.TrimSpace(body); {
	case err != nil:
		return nil, abi.Errorf(abi.InvalidInput, "the body is not text")
	case len(body) == 0:
		return nil, nil
	case body[0] == '{' || kind == jsonType:
		return jsonFields(body)
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, abi.Errorf(abi.InvalidInput, "the body is neither a JSON object nor a form")
	}
	return formFields(form)
}

// jsonFields takes a number or a truth value as the text that it was written with.
func jsonFields(body []byte) (map[string]string, error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) != nil {
		return nil, abi.Errorf(abi.InvalidInput, "the body is not a JSON object")
	}
	fields := map[string]string{}
	for key, value := range members {
		field := string(value)
		switch value[0] {
		case '{', '[', 'n':
			return nil, abi.Errorf(abi.InvalidInput, "field %.40q is no string, number, true or false", key)
		case '"':
			_ = json.Unmarshal(value, &field) // it has been parsed
		}
		fields[key] = field
	}
	return fields, nil
}

func multipartFields(r *http.Request, body []byte) (map[string]string, error) {
	r.Body = io.NopCloser(bytes.NewReader(body))
	if err := r.ParseMultipartForm(int64(len(body))); err != nil || len(r.MultipartForm.File) > 0 {
		return nil, abi.Errorf(abi.InvalidInput, "the body is not a form of text fields")
	}
	return formFields(r.MultipartForm.Value)
}

func formFields(form url.Values) (map[string]string, error) {
	fields := map[string]string{}
	for key, values := range form {
		if len(values) > 1 {
			return nil, abi.Errorf(abi.InvalidInput, "field %.40q is given %d times", key, len(values))
		}
		fields[key] = values[0]
	}
	return fields, nil
}
