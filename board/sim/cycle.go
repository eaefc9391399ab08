package sim

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// configCycles is how often a board that offers voice reads its config.
const configCycles = 14

// firmware is the memory of the board's worker, which nothing else touches.
type firmware struct {
	ctx    context.Context
	memory Memory
	// fault ends the connection after the current step.
	fault error

	configured, announced bool
	project               string
	agents                []Agent
	sessions              []Session
	seen, unacked         []string // command ids
}

// poll runs cycles until the connection must be made afresh, and says why.
func (b *Board) poll() error {
	b.fault, b.configured, b.announced = nil, false, false
	var lastBeat time.Time
	for cycle := 0; b.ctx.Err() == nil; cycle++ {
		if time.Since(lastBeat) >= b.scaled(heartbeatWait) {
			lastBeat = time.Now()
			b.vital(b.paired(http.MethodGet, "/device/heartbeat?uiLocale=en"), nil)
		}
		if cycle%configCycles == 0 || !b.configured || !b.screen.Voice {
			b.loadConfig()
		}
		for _, step := range []func(){b.doChores, b.announce, b.sendEvent, b.takeCommands, b.loadSessions, b.loadJob} {
			if b.configured {
				step()
			}
		}
		if b.fault != nil {
			return b.fault
		}
		b.show(func(s *Screen) {
			if s.Cycles++; s.State != Connected && b.configured {
				s.State, s.Code, s.Notice = Connected, "", ""
			}
		})
		b.sleep(b.config.Interval)
	}
	return b.ctx.Err()
}

// attempt makes a request, unless the connection has failed, and reports
// whether it succeeded. A refusal goes on the screen.
func (b *Board) attempt(do func() error) bool {
	if b.fault != nil {
		return false
	}
	err := do()
	if _, refused := errors.AsType[*refusal](err); refused {
		b.notice("%v", err)
	} else {
		b.fault = err
	}
	return err == nil
}

func (b *Board) try(r request, to any) bool { return b.attempt(func() error { return b.call(r, to) }) }

// vital is try for the routes on which a 401 erases the token.
func (b *Board) vital(r request, to any) bool {
	return b.attempt(func() error {
		err := b.call(r, to)
		if refused, ok := errors.AsType[*refusal](err); ok && refused.status == http.StatusUnauthorized {
			return errUnpaired
		}
		return err
	})
}

func (b *Board) loadConfig() {
	var config struct {
		DefaultProject string
		Announce       bool
		Providers      list[Agent]
		Voice          struct{ Available bool }
		Board          struct{ Events list[string] }
	}
	b.configured = b.vital(b.paired(http.MethodGet, "/device/config?uiLocale=en"), &config) && config.Providers != nil
	b.show(func(s *Screen) {
		s.Voice, s.Events = config.Voice.Available, append([]string{}, config.Board.Events.first(32)...)
	})
	if b.configured {
		b.project, b.agents, b.announced = config.DefaultProject, config.Providers.first(12), b.announced && !config.Announce
		b.showAgent(max(slices.IndexFunc(b.agents, func(a Agent) bool { return a.ID == b.screen.Agent.ID }), 0))
	}
}

func (b *Board) showAgent(at int) {
	var agent Agent
	if at < len(b.agents) {
		agent = b.agents[at]
	}
	if agent.ID != b.screen.Agent.ID {
		b.sessions = nil
		b.show(func(s *Screen) { s.Session, s.Job, s.Caption = Session{}, Job{}, "" })
	}
	b.show(func(s *Screen) { s.Agent = agent })
}

func (b *Board) showSession(at int) {
	var session Session
	if at < len(b.sessions) {
		session = b.sessions[at]
	}
	b.show(func(s *Screen) {
		if s.Session.ID != session.ID && s.Session.ID != "" {
			s.Job, s.Caption = Job{}, ""
		}
		s.Session = session
	})
}

func (b *Board) doChores() {
	b.mu.Lock()
	chores := b.chores
	b.chores = nil
	b.mu.Unlock()
	for _, chore := range chores {
		chore()
	}
}

func (b *Board) announce() {
	if b.announced {
		return
	}
	catalog := map[string][]map[string]string{}
	for _, name := range b.eventNames() {
		catalog["events"] = append(catalog["events"], map[string]string{"name": name, "cadence": "edge"})
	}
	for _, name := range b.commandNames() {
		catalog["commands"] = append(catalog["commands"], map[string]string{"name": name})
	}
	b.announced = b.try(b.paired(http.MethodPost, "/device/capabilities").withJSON(catalog), nil)
}

// sendEvent never tries again.
func (b *Board) sendEvent() {
	b.mu.Lock()
	held := b.event
	b.event = nil
	b.mu.Unlock()
	if held != nil {
		b.try(b.paired(http.MethodPost, "/device/events").withJSON(held), nil)
	}
}

func (b *Board) loadSessions() {
	agent := b.screen.Agent.ID
	var reply struct{ Sessions list[Session] }
	if agent == "" || !b.vital(b.paired(http.MethodGet, "/device/sessions?provider="+url.QueryEscape(agent)), &reply) {
		return
	}
	b.sessions = slices.DeleteFunc(reply.Sessions.first(32), func(s Session) bool { return s.Provider != agent })
	b.showSession(max(slices.IndexFunc(b.sessions, func(s Session) bool { return s.ID == b.screen.Session.ID }), 0))
}

func (b *Board) loadJob() {
	agent, session := b.screen.Agent.ID, b.screen.Session.ID
	var reply struct{ Jobs list[Job] }
	if session == "" || !b.vital(b.paired(http.MethodGet, "/device/tasks?"+url.Values{"provider": {agent}, "sessionId": {session}}.Encode()), &reply) {
		return
	}
	var job Job
	if at := slices.IndexFunc(reply.Jobs, func(j Job) bool { return j.Provider == agent && j.SessionID == session }); at >= 0 {
		job = reply.Jobs[at]
	}
	b.show(func(s *Screen) {
		if s.Job.ID == job.ID && s.Job.active() && !job.active() && job.Result+job.Error != "" {
			s.Chimes++
		}
		s.Job = job
	})
}
