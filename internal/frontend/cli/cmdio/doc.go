// Package cmdio holds what all commands share in their input and output: exit
// codes, JSON, tables, common arguments, and questions at the terminal.
package cmdio
