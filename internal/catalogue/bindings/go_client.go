package bindings

import (
	"strings"

	"github.com/patchbay-host/patchbay/manifests"
)

// GoClient writes a method of client.Client for each host operation that a
// socket can reach.
func GoClient(c *manifests.Catalogue) ([]byte, error) {
	f := newGoFile(c)
	f.renamed = map[string]string{"Plugin": "InstalledPlugin"}
	f.explicitZeros = true
	for _, op := range c.Operations {
		if op.OpenTo(manifests.Client) || op.OpenTo(manifests.Owner) {
			writeClientMethod(f, op)
		}
	}
	return f.finish("client", "context", "encoding/json")
}

func writeClientMethod(f *goFile, op *manifests.HostOperation) {
	name := exported(op.Name)
	parameters := []string{"ctx context.Context"}
	input, body := "nil", "nil"
	if in := shapeOf(op.Input); !isEmpty(in) {
		input = "input"
		parameters = append(parameters, "input "+f.typeOf(in, name+"Input", written))
	}
	if op.Body != "" {
		body = op.Body
		parameters = append(parameters, body+" []byte")
	}
	output := "struct{}"
	if out := shapeOf(op.Output); !isEmpty(out) {
		output = f.typeOf(out, name+"Output", read)
	}

	f.printf("// %s calls %s. %s\n", name, op.Name, op.Description)
	if !op.OpenTo(manifests.Client) {
		f.printf("// Only the owner's socket answers it.\n")
	}
	f.printf("func (c *Client) %s(%s", name, strings.Join(parameters, ", "))
	switch {
	case op.Kind == manifests.Stream:
		f.printf(", each func(%s) error) error {\nreturn followHost(ctx, c, %q, %s, each)\n", output, op.Name, input)
	case output == "struct{}":
		f.printf(") error {\n_, err := askHost[struct{}](ctx, c, %q, %s, %s)\nreturn err\n", op.Name, input, body)
	default:
		f.printf(") (%s, error) {\nreturn askHost[%[1]s](ctx, c, %q, %s, %s)\n", output, op.Name, input, body)
	}
	f.printf("}\n\n")
}
