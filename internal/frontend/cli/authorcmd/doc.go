// Package authorcmd has the commands for writing a plugin, and the demo. They run
// plugins on a throwaway host; only dev --attach needs a running one.
package authorcmd
