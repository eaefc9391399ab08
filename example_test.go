package patchbay_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/patchbay-host/patchbay"
)

// The plugins are those of "make demo", which builds them.
func Example() {
	ctx := context.Background()
	host, err := patchbay.Open(ctx, patchbay.Config{
		Assistant: func(_ context.Context, instruction string) (string, error) {
			return fmt.Sprintf("I was asked %q", instruction), nil
		},
		OnCommand: func(c patchbay.Command) { fmt.Println("board:", c.Fields["text"]) },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Close()
	for _, folder := range []string{"examples/demo/brevity", "examples/demo/dispatcher"} {
		if _, err := host.Load(ctx, os.DirFS(folder), nil); err != nil {
			log.Fatal(err)
		}
	}

	turn, err := host.Run(ctx, "Explain WASI.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(turn.Hooks[0].Plugin, turn.Hooks[0].Outcome)
	fmt.Println(turn.Result)

	if err := host.Raise(ctx, "boot.click", nil); err != nil {
		log.Fatal(err)
	}
	if err := host.Settle(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// brevity rewrote
	// I was asked "Explain WASI. Answer in two lines."
	// board: I was asked "Summarise the last commit. Answer in two lines."
}
