package launch

import (
	"fmt"

	"github.com/yarnkit/yarnkit/yarn"
)

// Linux's limits on a new process and on a file's name. A node that meets one fails the
// container with little more than "Argument list too long" or "File name too long".
const (
	// maxText leaves room for the log folder's path under the 128 KiB for one argument.
	maxText = 120 << 10
	// maxTotal leaves room for the node's own variables under the 2 MiB for all arguments and
	// variables together, which is a quarter of the usual stack.
	maxTotal = 2<<20 - 32<<10
	// perString is what each argument or variable costs beyond its text: a pointer and an end mark.
	perString = 9

	// maxVariableName keeps a name and its longest value within one argument's limit.
	maxVariableName = 4 << 10
	maxNameElement  = 255
	// maxName is the longest path that a system call takes.
	maxName = 4095
)

// checkTotal refuses a command and variables that fit one by one, but not together.
func checkTotal(l yarn.Launch) error {
	total := len(l.Script)
	for _, arg := range l.Args {
		total += len(arg) + perString
	}
	for _, env := range []map[string]string{l.Env, l.ExpandEnv} {
		for name, value := range env {
			total += len(name) + len("=") + len(value) + perString
		}
	}
	if total > maxTotal {
		return fmt.Errorf("the command and the environment have %d bytes in all, above the limit of %d: ship the data as a file", total, maxTotal)
	}
	return nil
}
