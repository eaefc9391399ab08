// Package clientcmd has the commands that anyone may run against a host, such as
// an agent or a script. They use control.sock; a few ask the owner in place
// when it is the owner who runs them.
package clientcmd
