package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/patchbay-host/patchbay/sdk/plugin"
)

// scene is one call. Its text is the turn's, or the operation's answer.
type scene struct {
	*plugin.Call
	board, job, text string
	operation        bool
}

var (
	count int
	hoard [][]byte
)

func (s *scene) hook(name, detail string) error {
	settings, err := s.Settings()
	if err != nil {
		return err
	}
	if !strings.HasPrefix(name, "onTurn") {
		s.Logf("%s", strings.TrimSpace(name+" "+detail))
	}
	return s.play(strings.ReplaceAll(settings[name], "$text", s.text))
}

func (s *scene) play(script string) error {
	for script != "" {
		var step string
		step, script, _ = strings.Cut(script, ";")
		step = strings.NewReplacer("$board", s.board, "$job", s.job).Replace(strings.TrimSpace(step))
		verb, argument, _ := strings.Cut(step, " ")
		rest := func() error { return s.play(script) }
		switch verb { // these decide whether and when the rest runs
		case "if":
			if s.text != argument {
				return nil
			}
		case "after":
			_, err := s.After(milliseconds(argument), rest)
			return err
		case "every":
			_, err := s.Every(milliseconds(argument), rest)
			return err
		case "later":
			pending := s.Later()
			_, err := s.After(milliseconds(argument), func() error { return s.finish(pending, rest()) })
			return err
		case "start":
			name, input, _ := strings.Cut(argument, " ")
			pending := s.Later()
			return s.Start(name, json.RawMessage(input), func(result json.RawMessage, err error) error {
				s.text = string(result)
				return s.finish(pending, err)
			})
		default:
			if err := s.act(verb, argument); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scene) finish(pending *plugin.Pending, err error) error {
	switch {
	case err != nil:
		return pending.Fail(err)
	case s.operation:
		return pending.Complete(text{s.text})
	}
	return pending.Rewrite(s.text)
}

func milliseconds(n string) time.Duration {
	d, _ := time.ParseDuration(n + "ms")
	return d
}

func (s *scene) act(verb, argument string) error {
	switch verb {
	case "say":
		s.text = argument
	case "append":
		s.text += argument
	case "count":
		count++
		s.text = strconv.Itoa(count)
	case "print":
		fmt.Println(argument)
	case "caption":
		return s.Caption(s.board, argument)
	case "call":
		name, input, _ := strings.Cut(argument, " ")
		var result json.RawMessage
		err := s.Invoke(name, json.RawMessage(input), &result)
		s.text = string(result)
		return err
	case "job":
		made, err := s.CreateTask(plugin.CreateTaskInput{Instruction: argument})
		s.job, s.text = made.Job.ID, made.Job.ID
		return err
	case "confirm":
		_, err := s.ConfirmJob(plugin.ConfirmJobInput{ID: s.job})
		return err
	case "crowd":
		return s.crowd()
	case "sleep":
		time.Sleep(milliseconds(argument))
	case "complete":
		return s.finish(s.Later(), nil)
	case "hang":
		s.Later()
	default:
		return misbehave(verb, argument)
	}
	return nil
}

func misbehave(verb, argument string) error {
	switch verb {
	case "fail":
		return errors.New(argument)
	case "panic":
		panic(argument)
	case "exit":
		os.Exit(3)
	case "spin":
		for {
			count++
		}
	case "fib":
		count = fib(80)
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "flood":
		fmt.Print(strings.Repeat("line\n", 100_000))
	}
	return nil
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

// crowd has goroutines store and read back values of their own, side by side,
// with enough garbage that the collector switches between them.
func (s *scene) crowd() error {
	failures := make([]error, 16)
	var group sync.WaitGroup
	for i := range failures {
		group.Go(func() {
			key := strconv.Itoa(i)
			want := strings.Repeat(key, 20_000)
			failures[i] = s.StorageSet(plugin.StorageSetInput{Key: key, Value: want})
			for range 5 {
				runtime.Gosched()
				if got, err := s.StorageGet(plugin.StorageGetInput{Key: key}); err != nil || string(got.Value) != `"`+want+`"` {
					failures[i] = errors.Join(err, fmt.Errorf("goroutine %d got another's answer", i))
				}
				count++
			}
		})
	}
	group.Wait()
	s.text = strconv.Itoa(count)
	return errors.Join(failures...)
}
