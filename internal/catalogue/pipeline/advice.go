package pipeline

// Continue is the decision that sends a model back to work at a turn's end.
const Continue = "continue"

// Advice is one thing that a plugin has to tell a model. It is not yet cut to any length.
type Advice struct {
	Plugin, Text string
	// Continues means that Text is a reason to go on working, and not context.
	Continues bool
}
