package plugintest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/sdk/plugin"
)

type (
	handler func(request abi.Message) (output any, err error)
	object  = map[string]any
)

func (h *Host) answer(request abi.Message) (abi.Message, bool) {
	output, err := h.run(request)
	if err != nil {
		return abi.Message{JSON: encode(abi.AsError(err))}, false
	}
	return abi.Message{JSON: encode(output)}, true
}

func (h *Host) run(request abi.Message) (any, error) {
	if len(request.JSON) == 0 {
		request.JSON = []byte("{}")
	}
	if handle := h.handlers[request.Name]; handle != nil {
		return handle(request)
	}
	return nil, abi.Errorf(abi.OperationNotFound, "the fake host has no answer for %s", request.Name).Next("give it one with Host.Handle")
}

func typed[In any](answer func(in In, body []byte) (any, error)) handler {
	return func(request abi.Message) (any, error) {
		var in In
		if err := json.Unmarshal(request.JSON, &in); err != nil {
			return nil, abi.Errorf(abi.InvalidInput, "%v", err)
		}
		return answer(in, request.Body)
	}
}

func (h *Host) builtIn() map[string]handler {
	constant := func(output func() any) handler { return func(abi.Message) (any, error) { return output(), nil } }
	return map[string]handler{
		"settings.get":   constant(func() any { return object{"settings": h.Settings} }),
		"boards.list":    constant(func() any { return object{"devices": []string{DeviceID}, "online": []string{DeviceID}} }),
		"jobs.list":      constant(h.listJobs),
		"log":            typed(h.log),
		"boards.send":    typed(h.send),
		"jobs.create":    typed(h.createJob),
		"jobs.get":       h.setStatus(""),
		"jobs.confirm":   h.setStatus("queued"),
		"jobs.cancel":    h.setStatus("cancelled"),
		"storage.get":    typed(h.getValue),
		"storage.set":    typed(h.setValue),
		"storage.remove": typed(h.removeValue),
		"storage.keys":   typed(h.listKeys),
		"timers.set":     typed(h.setTimer),
		"timers.clear":   typed(h.clearTimer),
		"call.start":     typed(h.start),
		"call.complete":  typed(h.continueCall),
		"stream.emit":    typed(h.continueCall),
		"stream.end":     typed(h.continueCall),
	}
}

func (h *Host) log(in struct{ Text string }, _ []byte) (any, error) {
	h.Logs = append(h.Logs, in.Text)
	return object{}, nil
}

func (h *Host) send(in plugin.SendInput, audio []byte) (any, error) {
	h.Commands = append(h.Commands, Command{in.Command, in.DeviceID, audio})
	return plugin.QueuedCommand{ID: fmt.Sprint(h.nextID()), Name: in.Command.Name, Fields: in.Command.Fields, Audio: len(audio) > 0}, nil
}

func (h *Host) createJob(in plugin.CreateTaskInput, _ []byte) (any, error) {
	id := fmt.Sprint(len(h.Jobs) + 1)
	job := plugin.Job{
		ID: "job-" + id, VibeSessionID: "session-" + id, Instruction: strings.TrimSpace(in.Instruction),
		Provider: cmp.Or(in.AgentID, AgentID), ProjectID: in.ProjectID, Source: "plugin", Status: "waiting_confirmation",
	}
	h.Jobs = append(h.Jobs, job)
	return plugin.CreateTaskOutput{Job: job, Session: plugin.Session{ID: job.VibeSessionID, Provider: job.Provider, Title: in.Title, Status: job.Status}}, nil
}

func (h *Host) listJobs() any {
	newestFirst := slices.Clone(h.Jobs)
	slices.Reverse(newestFirst)
	return plugin.JobsOutput{Jobs: newestFirst}
}

// job finds a job; the newest if id is "".
func (h *Host) job(id string) (*plugin.Job, error) {
	for i := range slices.Backward(h.Jobs) {
		if id == "" || h.Jobs[i].ID == id {
			return &h.Jobs[i], nil
		}
	}
	return nil, abi.Errorf(abi.InvalidInput, "there is no job %q", id).With("missing", "job")
}

func (h *Host) setStatus(status string) handler {
	return typed(func(in plugin.JobInput, _ []byte) (any, error) {
		job, err := h.job(in.ID)
		if err == nil {
			job.Status = cmp.Or(status, job.Status)
		}
		return job, err
	})
}

type stored struct {
	Key, Prefix string
	Value       json.RawMessage
}

func (h *Host) getValue(in stored, _ []byte) (any, error) {
	value, found := h.Storage[in.Key]
	return plugin.StorageGetOutput{Found: found, Value: value}, nil
}

func (h *Host) setValue(in stored, _ []byte) (any, error) {
	h.Storage[in.Key] = in.Value
	return object{}, nil
}

func (h *Host) removeValue(in stored, _ []byte) (any, error) {
	_, found := h.Storage[in.Key]
	delete(h.Storage, in.Key)
	return plugin.StorageRemoveOutput{Removed: found}, nil
}

func (h *Host) listKeys(in stored, _ []byte) (any, error) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(h.Storage)), func(key string) bool { return !strings.HasPrefix(key, in.Prefix) })
	return plugin.StorageKeysOutput{Keys: keys}, nil
}

type timer struct {
	ID, DelayMs int64
	Repeat      bool
}

func (h *Host) setTimer(in timer, _ []byte) (any, error) {
	id, delay := h.nextID(), time.Duration(max(in.DelayMs, 1))*time.Millisecond
	w := wakeUp{due: h.now + delay, id: id, hook: abi.OnTimer, members: object{"id": id}}
	if in.Repeat {
		w.period = delay
	}
	h.schedule(w)
	return w.members, nil
}

func (h *Host) clearTimer(in timer, _ []byte) (any, error) {
	before := len(h.agenda)
	h.agenda = slices.DeleteFunc(h.agenda, func(w wakeUp) bool { return w.id == in.ID })
	return object{"cleared": len(h.agenda) < before}, nil
}

type started struct {
	Name  string
	Input json.RawMessage
}

func (h *Host) start(in started, body []byte) (any, error) {
	ticket := h.nextID()
	result, err := h.run(abi.Message{Name: in.Name, JSON: in.Input, Body: body})
	h.schedule(wakeUp{due: h.now, id: ticket, hook: abi.OnResult, members: object{"ticket": ticket, "result": result, "error": abi.AsError(err)}})
	return object{"ticket": ticket}, nil
}

type continuation struct {
	CallID       int64
	Reply, Value json.RawMessage
	Error        *abi.Error
}

func (h *Host) continueCall(in continuation, body []byte) (any, error) {
	switch c := h.calls[in.CallID]; {
	case c == nil:
		return nil, abi.Errorf(abi.Cancelled, "call %d is not pending", in.CallID)
	case in.Value != nil:
		c.Values = append(c.Values, in.Value)
	case in.Error != nil:
		c.finish(in.Error)
	default:
		if in.Reply != nil && c.hook == abi.OnToolResult {
			c.take(in.Reply, body)
		} else if in.Reply != nil {
			c.Output, c.Text = in.Reply, string(body)
		}
		c.finish(nil)
	}
	return object{}, nil
}
