package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// request is one exchange, with what the firmware accepts in reply.
type request struct {
	method, path, authorization, contentType string
	body                                     []byte

	timeout    time.Duration
	replyBytes int
	success    []int
}

func stranger(method, path string) request {
	return request{method: method, path: path, timeout: 4500 * time.Millisecond, replyBytes: 2048, success: []int{http.StatusOK}}
}

func (b *Board) paired(method, path string) request {
	return request{
		method: method, path: path, authorization: "Bearer " + b.memory.Token,
		timeout: 5 * time.Second, replyBytes: 32 << 10, success: []int{http.StatusOK},
	}
}

func (r request) withJSON(value any) request {
	r.body, _ = json.Marshal(value) // only strings, in lists and objects
	r.contentType = "application/json"
	return r
}

// refusal is a reply that the firmware does not take for success.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	return cmp.Or(r.message, fmt.Sprint("the host answered ", r.status))
}

// fetch fails with a *refusal if the host answered, and otherwise with the link's error.
func (b *Board) fetch(r request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(b.ctx, r.timeout)
	defer cancel()
	status, body, err := b.config.Link.exchange(ctx, r)
	switch {
	case err != nil:
		return nil, err
	case len(body) > r.replyBytes:
		return nil, &refusal{status, "the reply is too large"}
	case !slices.Contains(r.success, status):
		var said struct{ Error string }
		_ = json.Unmarshal(body, &said) // it need not say why
		return nil, &refusal{status, said.Error}
	}
	return body, nil
}

// call decodes the reply into to, unless that is nil.
func (b *Board) call(r request, to any) error {
	body, err := b.fetch(r)
	if err == nil && to != nil {
		if err := json.Unmarshal(body, to); err != nil {
			return &refusal{http.StatusOK, "the reply is malformed: " + err.Error()}
		}
	}
	return err
}

var errNullList = errors.New("a list is null")

// list is a JSON array. Unlike a slice, it refuses null.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(document []byte) error {
	if string(document) == "null" {
		return errNullList
	}
	return json.Unmarshal(document, (*[]T)(l))
}

func (l list[T]) first(n int) []T { return l[:min(n, len(l))] }
