package assistant

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"
)

var errTurnOver = errors.New("the turn is over")

// noticeTime is how long an agent has to hear that its turn is cancelled,
// before its processes are signalled.
const noticeTime = 250 * time.Millisecond

// runACP starts the agent, has it take one turn, and ends it.
func (p *program) runACP(ctx context.Context, task Task) (string, error) {
	agentInput, requests, err := os.Pipe()
	if err != nil {
		return "", err
	}
	replies, agentOutput := io.Pipe()
	client := &acpClient{task: task, run: ctx, answerLimit: p.limits.ResultBytes}
	connection := acp.NewConnection(client.handle, requests, replies)
	connection.SetLogger(slog.New(slog.DiscardHandler))

	alive, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(noticeTime, func() { end(errTurnOver) }) })()
	context.AfterFunc(alive, func() { _ = replies.Close() }) // so that no line waits for a reader
	exited := make(chan error, 1)
	go func() {
		cmd := p.process(task, nil, nil)
		cmd.Stdin = agentInput
		exited <- p.supervise(alive, cmd, func(line []byte) { _, _ = agentOutput.Write(line) }, nil)
		_, _, _ = agentInput.Close(), requests.Close(), agentOutput.Close()
	}()

	err = client.converse(ctx, connection)
	_ = requests.Close()
	select { // an agent leaves when its input ends, perhaps saving the session first
	case <-connection.Done():
	case <-alive.Done():
	case <-time.After(p.limits.AssistantGrace):
	}
	end(errTurnOver)
	switch exit := <-exited; {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil && exit != nil && !errors.Is(exit, errTurnOver):
		return "", exit
	}
	return client.said(), err
}

func (c *acpClient) converse(ctx context.Context, connection *acp.Connection) error {
	session, err := c.openSession(ctx, connection)
	if err != nil {
		return explainACP(err)
	}
	c.beginTurn()
	reply, err := acp.SendRequest[acp.PromptResponse](connection, ctx, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: session, Prompt: []acp.ContentBlock{acp.TextBlock(c.task.Instruction)}})
	if ctx.Err() != nil {
		return connection.SendNotification(context.WithoutCancel(ctx), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: session})
	}
	if err != nil {
		return explainACP(err)
	}
	if reply.StopReason != acp.StopReasonEndTurn {
		return fmt.Errorf("the assistant stopped early: %s", reply.StopReason)
	}
	return nil
}

// openSession continues the task's thread, if it has one and the agent can.
func (c *acpClient) openSession(ctx context.Context, connection *acp.Connection) (acp.SessionId, error) {
	folder, err := filepath.Abs(c.task.Project.Path)
	if err != nil {
		return "", err
	}
	agent, err := acp.SendRequest[acp.InitializeResponse](connection, ctx, acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return "", err
	}
	if agent.ProtocolVersion != acp.ProtocolVersionNumber {
		return "", fmt.Errorf("the assistant speaks version %d of the protocol, and the host version %d", agent.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	session, noServers := acp.SessionId(c.task.Thread), []acp.McpServer{}
	switch can := agent.AgentCapabilities; {
	case session != "" && can.SessionCapabilities.Resume != nil:
		return session, connection.SendRequestNoResult(ctx, acp.AgentMethodSessionResume, acp.ResumeSessionRequest{SessionId: session, Cwd: folder})
	case session != "" && can.LoadSession:
		return session, connection.SendRequestNoResult(ctx, acp.AgentMethodSessionLoad, acp.LoadSessionRequest{SessionId: session, Cwd: folder, McpServers: noServers})
	}
	made, err := acp.SendRequest[acp.NewSessionResponse](connection, ctx, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: folder, McpServers: noServers})
	keepThread(c.task, string(made.SessionId))
	return made.SessionId, err
}

// explainACP words a protocol error, which would otherwise print as JSON.
func explainACP(err error) error {
	refusal, ok := errors.AsType[*acp.RequestError](err)
	switch {
	case !ok:
		return err
	case bytes.Contains(refusal.Data, []byte("peer disconnected")): // the library's own words
		return errNoAnswer
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("the assistant failed: %s %s", refusal.Message, refusal.Data)))
}
