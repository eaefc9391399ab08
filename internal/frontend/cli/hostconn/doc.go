// Package hostconn is how commands talk to a running host: dialling it as a
// client or as the owner, showing its answers, and putting its requests to the owner.
package hostconn
