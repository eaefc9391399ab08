package plugin

// Continue is the decision of a reply to OnStop that sends the model back to work.
const Continue = "continue"

// advice is what OnToolResult replies besides its text.
type advice struct {
	Text    *string  `json:"text,omitempty"`
	Context string   `json:"context"` // always there, since a reply of {} would empty the text
	Run     string   `json:"run,omitempty"`
	Paths   []string `json:"paths,omitempty"`
}

// AddContext gives the model a text beside the result. It is for OnToolResult.
func (c *Call) AddContext(text string) {
	given := c.adviceSoFar()
	if given.Context != "" {
		given.Context += "\n\n"
	}
	given.Context += text
}

// Run has one of the policy's commands run when OnToolResult has returned, which
// is then called again, with Ran. It needs the grant project.run.
func (c *Call) Run(name string, paths ...string) {
	given := c.adviceSoFar()
	given.Run, given.Paths = name, paths
}

func (c *Call) adviceSoFar() *advice {
	if c.advice == nil {
		c.advice = new(advice)
	}
	return c.advice
}

// advise adds the advice to the reply, whose body has any new text.
func (c *Call) advise(hasEmptiedText bool) error {
	if hasEmptiedText { // beside advice, an empty body leaves the text as it is
		c.advice.Text = new(string)
	}
	encoded, err := encode(c.advice)
	c.reply.JSON = encoded.JSON
	return err
}
