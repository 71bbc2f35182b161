package flags

import (
	"errors"
	"flag"
	"strconv"

	"github.com/yarnkit/yarnkit/yarn"
)

// retryFlags have the NodeManager rerun a failed command in the same container.
type retryFlags struct {
	when   string
	policy yarn.RetryPolicy
}

func (r *retryFlags) register(flags *flag.FlagSet) {
	flags.StringVar(&r.when, "container_retry_policy", "0",
		"`when` a node reruns a failed command: 0 never, 1 always, 2 for -container_retry_error_codes")
	flags.Func("container_retry_error_codes", "the exit `codes` for retry policy 2, separated by commas", func(list string) error {
		for _, text := range splitList(list) {
			code, err := strconv.Atoi(text)
			if err != nil {
				return errors.Unwrap(err)
			}
			r.policy.ExitCodes = append(r.policy.ExitCodes, code)
		}
		return nil
	})
	flags.IntVar(&r.policy.MaxRetries, "container_max_retries", 0, "the `number` of reruns, or -1 for no limit")
	flags.Func("container_retry_interval", "`milliseconds` before each rerun", milliseconds(&r.policy.Interval))
	flags.Func("container_failures_validity_interval", "forget a failed run after this many `milliseconds`",
		milliseconds(&r.policy.Window))
}

func (r *retryFlags) apply(o *Options) error {
	switch r.when {
	case "0", "NEVER_RETRY":
		return nil
	case "1", "RETRY_ON_ALL_ERRORS":
		r.policy.ExitCodes = nil
	case "2", "RETRY_ON_SPECIFIC_ERROR_CODES":
		if len(r.policy.ExitCodes) == 0 {
			return errors.New("-container_retry_policy 2 needs -container_retry_error_codes")
		}
	default:
		return errors.New("-container_retry_policy must be 0, 1 or 2")
	}
	o.Job.Launch.Retry = r.policy
	return nil
}
