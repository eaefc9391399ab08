package assistant

import (
	"context"
	"strings"
)

// runCommand takes the program's output as the answer, and each line of its
// standard error as progress.
func (p *program) runCommand(ctx context.Context, task Task) (string, error) {
	cmd := p.process(task, nil, nil)
	cmd.Stdin = strings.NewReader(task.Instruction)
	var answer strings.Builder
	err := p.supervise(ctx, cmd, func(line []byte) {
		task.Progress("")
		if answer.Len() < p.limits.ResultBytes {
			answer.Write(line)
		}
	}, func(line []byte) { task.Progress(string(line)) })
	return strings.TrimRight(answer.String(), "\r\n"), err
}
