// Package wire speaks the protocol of the ESP32 "made" firmware: its routes
// over HTTP or a serial line, and its discovery over UDP. It translates each
// request into operations that it calls as the board.
//
// The firmware cannot be changed, so its habits rule here. Above all, a 401
// makes a board erase its token, and is sent only for a token that is unknown.
package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/board"
	"github.com/patchbay-host/patchbay/internal/catalogue/limits"
	"github.com/patchbay-host/patchbay/registry"
)

// Config is what a Server is made of.
type Config struct {
	Registry *registry.Registry
	Hub      *board.Hub
	Roster   *board.Roster
	// Revision grows whenever a session or job changes. Without it, every poll
	// of them reads the database.
	Revision func() uint64
	// Name is the host's entry in a board's list.
	Name string
	// Locale is "en", the default, or "zh-CN".
	Locale string
	// PublicNames are names besides its addresses by which boards may dial the host.
	PublicNames []string
}

// Server answers boards. It listens on nothing until it is given something to serve.
type Server struct {
	config Config
	limits *limits.Limits
	routes *http.ServeMux
	rates  registry.Rates
}

// NewServer returns a server for the boards of config.Roster.
func NewServer(config Config) *Server {
	config.Name, config.Locale = cmp.Or(label(config.Name, hostNameBytes), "Patchbay"), cmp.Or(config.Locale, "en")
	s := &Server{config: config, limits: config.Registry.Limits, routes: http.NewServeMux()}
	for pattern, answer := range map[string]route{
		"POST /pair/request":                  s.pairRequest,
		"GET /pair/status":                    s.pairStatus,
		"GET /pair/verify":                    s.pairVerify,
		"GET /api/themes":                     s.themes,
		"GET /api/themes/{name}/files/{file}": s.themeFile,
		"/":                                   unknownRoute,

		"GET /device/heartbeat":             s.paired(heartbeat),
		"GET /device/config":                s.paired(s.boardConfig),
		"POST /device/capabilities":         s.paired(s.capabilities),
		"POST /device/events":               s.paired(s.event),
		"GET /device/commands":              s.paired(s.commands),
		"GET /device/commands/{id}/audio":   s.paired(s.audio),
		"POST /device/commands/ack":         s.paired(s.ack),
		"GET /device/sessions":              s.paired(s.reusing(s.sessions)),
		"POST /device/sessions":             s.paired(s.createSession),
		"POST /device/sessions/{id}/delete": s.paired(s.deleteSession),
		"GET /device/tasks":                 s.paired(s.reusing(s.tasks)),
		"POST /device/tasks/{id}/confirm":   s.paired(s.decide("jobs.confirm")),
		"POST /device/tasks/{id}/cancel":    s.paired(s.decide("jobs.cancel")),
		"POST " + voicePath:                 s.paired(s.voice),
		"/device/":                          s.paired(unknownRoute),

		"POST /sources/{name}/{event}": notFromPages(s.source(s.webhook)),
		"/sources/":                    onlyPost,
	} {
		s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { answer(&request{Request: r, writer: w}).write(w) })
	}
	return s
}

// request is one exchange with a board.
type request struct {
	*http.Request
	writer http.ResponseWriter
	// board is nil until it has shown a token.
	board *registry.Principal
	// unannounced means that the hub has no catalog for the board.
	unannounced bool
	// questioned means that the board's presses are for an assistant's question.
	questioned bool
}

type route func(*request) reply

type reply struct {
	status      int
	contentType string
	body        []byte
}

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", r.contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // a board that has gone will ask again
}

const jsonType = "application/json"

type object = map[string]any

func respond(status int, value any) reply { return reply{status, jsonType, registry.MustEncode(value)} }

func refuse(status int, message string) reply {
	return respond(status, object{"error": label(message, reasonBytes)})
}

// fail tells a refusal, which is 400, from a fault that may pass.
func fail(err error) reply {
	failure, status := abi.AsError(err), http.StatusBadRequest
	if failure.Code == abi.Timeout || failure.Code == abi.Cancelled || failure.Code == abi.ProviderFailed || failure.Code == abi.InvalidOutput {
		status = http.StatusServiceUnavailable
	}
	return refuse(status, describe(failure))
}

func describe(failure *abi.Error) string {
	return strings.TrimSuffix(failure.Message+"; "+failure.NextAction, "; ")
}

// outcome is the reply of a route whose operation's output is what boards expect.
func outcome(value any, err error) reply {
	if err != nil {
		return fail(err)
	}
	return respond(http.StatusOK, value)
}

func unknownRoute(*request) reply { return refuse(http.StatusNotFound, "there is no such route") }

// paired lets only a paired board reach answer.
func (s *Server) paired(answer route) route {
	return s.known(s.config.Roster.Identify, "this board is not paired", answer)
}

const unknownSource = "that is not this source's token; send it as Authorization: Bearer TOKEN"

// source lets only a source reach answer.
func (s *Server) source(answer route) route {
	return s.known(s.config.Roster.IdentifySource, unknownSource, answer)
}

type identifier func(ctx context.Context, token string) (context.Context, *registry.Principal, func())

// known refuses whoever identify does not know, and notes of any other that it is there.
func (s *Server) known(identify identifier, refusal string, answer route) route {
	return func(r *request) reply {
		ctx, caller, done := identify(r.Context(), bearer(r.Header.Get("Authorization")))
		defer done()
		if caller == nil {
			return refuse(http.StatusUnauthorized, refusal)
		}
		r.Request, r.board = r.WithContext(ctx), caller
		heard, err := ask[struct{ Announce, Questioned bool }](s, r, "board.heartbeat", selectionOf(r))
		if err != nil {
			return fail(err)
		}
		r.unannounced, r.questioned = heard.Announce, heard.Questioned
		return answer(r)
	}
}

// selectionOf returns what a request tells of the board's screen, or nil.
func selectionOf(r *request) any {
	if !strings.Contains(r.URL.RawQuery, "provider=") {
		return nil
	}
	query := r.URL.Query()
	return map[string]string{"agentId": query.Get("provider"), "sessionId": query.Get("sessionId")}
}

func bearer(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

func ask[Out any](s *Server, r *request, operation string, in any) (Out, error) {
	return registry.Ask[Out](r.Context(), s.config.Registry, r.board, operation, in)
}

// allow counts something that a stranger asks for against a limit.
func (s *Server) allow(what, source string, perMinute int) bool {
	return s.rates.Take(what+" "+source, s.config.Registry.Clock.Now(), perMinute, time.Minute) == 0
}

// challenger is who a request for proof counts against. Paired boards behind
// one address have an allowance each, so that all can come back at once.
func (s *Server) challenger(source, deviceID string) string {
	if s.config.Roster.Knows(deviceID) {
		return source + " " + deviceID
	}
	return source
}

func tooOften() reply { return refuse(http.StatusTooManyRequests, "too many requests; wait a minute") }

func (r *request) read(limit int) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(r.writer, r.Body, int64(limit)))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, abi.Errorf(abi.InvalidInput, "the request has more than %d bytes", limit)
	} else if err != nil {
		return nil, abi.Errorf(abi.InvalidInput, "the request did not arrive whole")
	}
	return body, nil
}

func (s *Server) decode(r *request, to any) error {
	body, err := r.read(s.limits.BoardRequestBytes)
	if err == nil && json.Unmarshal(body, to) != nil {
		return abi.Errorf(abi.InvalidInput, "the request is not the JSON that this route takes")
	}
	return err
}
