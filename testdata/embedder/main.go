// Embedder uses the whole embedding API from outside the module.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/abi"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	host := must(patchbay.Open(ctx, patchbay.Config{
		Operations: []patchbay.Operation{{
			Name: "lights.set", InputSchema: `{"required": ["on"]}`,
			Handle: func(_ context.Context, caller string, input json.RawMessage) (any, error) {
				return caller + " " + string(input), nil
			},
		}},
		Assistant: func(_ context.Context, instruction string) (string, error) { return strings.ToUpper(instruction), nil },
		Approver: func(_ context.Context, request patchbay.Approval) patchbay.Decision {
			fmt.Println("approve:", request.Kind, request.Grants[0].Risk, request.Grants[0].Name)
			return patchbay.Decision{Approved: true, Withhold: []string{"jobs.list"}}
		},
		OnCommand: func(c patchbay.Command) { fmt.Println("command:", c.Name, c.Fields) },
	}))
	id := must(host.Load(ctx, os.DirFS(os.Args[1]), map[string]string{"onTurnInput": "append ?"}))
	fmt.Println("turn:", must(host.Run(ctx, "hello")).Result)
	fmt.Printf("invoke: %s\n", must(host.Invoke(ctx, id+"/do", map[string]string{"text": `call lights.set {"on":1}`})))
	for _, script := range []string{"call lights.set {}", "call jobs.list {}"} {
		_, err := host.Invoke(ctx, id+"/do", map[string]string{"text": script})
		refusal, _ := errors.AsType[*abi.Error](err)
		fmt.Println("refused:", refusal.Code)
	}
	must(0, host.Subscribe(ctx, id+"/ticks", map[string]int{"count": 2}, func(value json.RawMessage) error {
		fmt.Printf("value: %s\n", value)
		return nil
	}))
	must(0, errors.Join(host.Raise(ctx, "boot.click", nil), host.Settle(ctx)))
	fmt.Println("plugins:", host.Plugins()[0].State, host.Unload(id), len(host.Plugins()), host.Close())
}
