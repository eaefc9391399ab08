package abi

import (
	"context"
	"errors"
	"fmt"
)

// Code classifies an [Error]. Programs branch on it; messages are for people.
type Code string

// The registry's codes. A plugin or provider may return others of its own.
const (
	InvalidInput         Code = "INVALID_INPUT"
	InvalidOutput        Code = "INVALID_OUTPUT"
	OperationNotFound    Code = "OPERATION_NOT_FOUND"
	OperationUnavailable Code = "OPERATION_UNAVAILABLE"
	PermissionDenied     Code = "PERMISSION_DENIED"
	RateLimited          Code = "RATE_LIMITED"
	TargetDisconnected   Code = "TARGET_DISCONNECTED"
	Timeout              Code = "TIMEOUT"
	Cancelled            Code = "CANCELLED"
	ProviderFailed       Code = "PROVIDER_FAILED"
)

// Error is a refusal or failure, in the form that it takes on every wire.
type Error struct {
	Code       Code           `json:"code"`
	Message    string         `json:"message"`
	Details    map[string]any `json:"details,omitempty"`
	NextAction string         `json:"nextAction,omitempty"`
	// Cause is what [errors.Is] and [errors.As] find behind the error. It
	// crosses no wire.
	Cause error `json:"-"`
}

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Next sets what the caller can do about e, and returns e.
func (e *Error) Next(format string, args ...any) *Error {
	e.NextAction = fmt.Sprintf(format, args...)
	return e
}

// With adds a machine-readable detail, and returns e.
func (e *Error) With(key string, value any) *Error {
	if e.Details == nil {
		e.Details = map[string]any{}
	}
	e.Details[key] = value
	return e
}

// Because sets the cause, and returns e.
func (e *Error) Because(cause error) *Error {
	e.Cause = cause
	return e
}

// Unwrap returns the cause, or nil.
func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	if e.NextAction == "" {
		return string(e.Code) + ": " + e.Message
	}
	return string(e.Code) + ": " + e.Message + "; " + e.NextAction
}

// AsError returns the Error in err's chain, or classifies err as one with
// err as its cause. It returns nil for nil.
func AsError(err error) *Error {
	var coded *Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &coded):
		return coded
	case errors.Is(err, context.DeadlineExceeded):
		return Errorf(Timeout, "the deadline passed").Because(err)
	case errors.Is(err, context.Canceled):
		return Errorf(Cancelled, "the call was cancelled").Because(err)
	}
	return &Error{Code: ProviderFailed, Message: err.Error(), Cause: err}
}

// CodeOf returns the code that [AsError] gives err, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}
