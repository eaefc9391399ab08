package share

import "context"

type turnKey struct{}

// WithTurn returns a context in which [AwaitTurn] calls await.
func WithTurn(ctx context.Context, await func(context.Context) error) context.Context {
	return context.WithValue(ctx, turnKey{}, await)
}

// AwaitTurn is for a provider whose long wait is over, before it makes a large
// answer. It holds the caller back if that takes turns with others, so that all
// who waited for one thing do not make their answers at once.
func AwaitTurn(ctx context.Context) error {
	if await, ok := ctx.Value(turnKey{}).(func(context.Context) error); ok {
		return await(ctx)
	}
	return nil
}
