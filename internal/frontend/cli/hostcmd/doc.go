// Package hostcmd has the commands that run a host, and say how it is.
package hostcmd
