// Package ownercmd has the commands that only the owner may run. They use
// owner.sock, and refuse unless standard input is a terminal.
package ownercmd
