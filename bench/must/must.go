// Package must ends a measurement at its first error. It panics, so that
// deferred calls stop the processes that were started.
package must

// Do panics on an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns value, or panics on an error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
