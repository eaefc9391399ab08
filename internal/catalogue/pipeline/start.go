package pipeline

// SlowStart is the failure of a plugin that missed its start budget. On a busy
// machine a sound one can, so it is worth another try.
type SlowStart struct{ Err error }

func (e SlowStart) Error() string { return e.Err.Error() }

// Unwrap returns the failure as the host reported it.
func (e SlowStart) Unwrap() error { return e.Err }
