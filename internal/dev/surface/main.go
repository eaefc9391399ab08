// Command surface prints, one to a line, the names that outside programs can
// depend on: the catalogue's entries with their members, and the command line's
// commands and flags. scripts/compat compares them with the released ones.
package main

import (
	"fmt"
	"log"

	"github.com/patchbay-host/patchbay"
	"github.com/patchbay-host/patchbay/internal/catalogue/shape"
	"github.com/patchbay-host/patchbay/internal/frontend/cli"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() {
	catalogue, err := manifests.ParseCatalogue(patchbay.Capabilities())
	if err != nil {
		log.Fatal(err)
	}
	printCatalogue(catalogue)
	printCommand(cli.NewRoot())
}

func printCatalogue(c *manifests.Catalogue) {
	for name := range c.Limits {
		fmt.Println("limit", name)
	}
	for _, event := range c.Events {
		fmt.Println("event", event.Name)
	}
	for _, grant := range c.Grants {
		fmt.Println("grant", grant.Name)
	}
	for name, schema := range c.Types {
		printSchema("type "+name, schema)
	}
	for _, command := range c.Commands {
		printSchema("command "+command.Name, command.Fields)
	}
	for _, hook := range c.Hooks {
		printSchema("hook "+hook.Name+" input", hook.Input)
		printSchema("hook "+hook.Name+" reply", hook.Reply)
		if hook.Body != "" {
			fmt.Println("hook", hook.Name, "body", hook.Body)
		}
	}
	for _, op := range c.Operations {
		printOperation(op)
	}
}

func printOperation(op *manifests.HostOperation) {
	name := "operation " + op.Name
	fmt.Println(name, op.Kind)
	printSchema(name+" input", op.Input)
	printSchema(name+" output", op.Output)
	for _, caller := range op.Callers {
		fmt.Println(name, "caller", caller)
	}
	if op.Handle != "" {
		fmt.Println(name, "handle", op.Handle)
	}
	if op.Any != nil {
		fmt.Println(name, "grant", manifests.AnySuffix)
	}
	if op.Always {
		fmt.Println(name, "always")
	}
}

func printSchema(path string, schema *manifests.Schema) {
	if schema != nil {
		printShape(path, shape.Of(schema.JSON())) // with its types written out, so that members may move into one
	}
}

func printShape(path string, s *shape.Shape) {
	if s == nil {
		return
	}
	fmt.Println(path)
	for _, choice := range s.Enum {
		fmt.Printf("%s = %v\n", path, choice)
	}
	for _, member := range s.Properties {
		printShape(path+"."+member.Name, member.Shape)
	}
	printShape(path+"[]", s.Items)
	printShape(path+"{}", s.Values)
}

func printCommand(cmd *cobra.Command) {
	path := cmd.CommandPath()
	fmt.Println(path)
	for _, alias := range cmd.Aliases {
		fmt.Println(path, "alias", alias)
	}
	for _, word := range cmd.ValidArgs { // such as the methods of patchbay agent
		fmt.Println(path, word)
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		fmt.Println(path, "--"+flag.Name)
		if flag.Shorthand != "" {
			fmt.Println(path, "-"+flag.Shorthand)
		}
	})
	for _, sub := range cmd.Commands() {
		printCommand(sub)
	}
}
