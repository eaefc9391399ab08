//go:build !wasip1

package plugin

// Serve makes p answer the host's calls. Call it once, from init.
// Outside the sandbox it does nothing, so that a plugin's package can be tested.
func Serve(Plugin) {}
