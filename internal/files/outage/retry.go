package outage

import "context"

// A Retry calls op until the file system does it or refuses it. What names the work for the user.
// The context that op is given may limit the time of one try.
type Retry func(ctx context.Context, what string, op func(context.Context) error) error

type retryKey struct{}

// WithRetry lets an ApplicationMaster offer its handling of outages to the layers above it.
func WithRetry(ctx context.Context, retry Retry) context.Context {
	return context.WithValue(ctx, retryKey{}, retry)
}

// RetryOf returns what [WithRetry] was given, or nil.
func RetryOf(ctx context.Context) Retry {
	retry, _ := ctx.Value(retryKey{}).(Retry)
	return retry
}
