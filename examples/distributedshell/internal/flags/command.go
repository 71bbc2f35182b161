package flags

import (
	"errors"
	"flag"
	"path"
	"path/filepath"
	"strings"

	"github.com/yarnkit/yarnkit/appsubmit"
)

// scriptFile is the name under which containers find -shell_script.
const scriptFile = "ExecScript.sh"

// commandFlags say what each container runs.
type commandFlags struct {
	program      []string // what follows "--"
	line, script string
	args, files  []string
	env          map[string]string
}

func (c *commandFlags) register(flags *flag.FlagSet) {
	flags.StringVar(&c.line, "shell_command", "", "a `line` of bash to run")
	flags.StringVar(&c.script, "shell_script", "", "a `file` of bash to run")
	flags.Func("shell_args", "`words` to add to -shell_command or -shell_script, which bash expands", func(word string) error {
		c.args = append(c.args, word)
		return nil
	})
	c.env = map[string]string{}
	flags.Func("shell_env", "`NAME=value` for the command's environment, taken literally; may be repeated", func(pair string) error {
		name, value, _ := strings.Cut(pair, "=")
		c.env[strings.TrimSpace(name)] = value
		return nil
	})
	flags.Func("localize_files", "`files` or URLs to put in each container's working directory, separated by commas", func(list string) error {
		c.files = append(c.files, splitList(list)...)
		return nil
	})
}

func (c *commandFlags) apply(o *Options) error {
	launch := &o.Job.Launch
	launch.Env = c.env
	for _, file := range c.files {
		o.localize(file, path.Base(filepath.ToSlash(file)))
	}
	switch hasProgram, hasLine, hasScript := len(c.program) > 0, c.line != "", c.script != ""; {
	case !hasProgram && !hasLine && !hasScript:
		return errors.New("nothing to run: name a program after --, or give -shell_command")
	case hasProgram && (hasLine || hasScript || len(c.args) > 0), hasLine && hasScript:
		return errors.New("give only one of a program, -shell_command and -shell_script; -shell_args goes with the last two")
	case hasProgram:
		launch.Args = c.program
	case hasLine:
		launch.Script = strings.Join(append([]string{c.line}, c.args...), " ")
	case hasScript:
		launch.Script = strings.Join(append([]string{"bash", scriptFile}, c.args...), " ")
		o.localize(c.script, scriptFile)
	}
	return nil
}

func (o *Options) localize(file, name string) {
	o.Spec.Files = append(o.Spec.Files, appsubmit.File{Path: file, Name: name})
	o.Job.Files = append(o.Job.Files, name)
}

// spreadShellArgs rewrites "-shell_args a b" as "-shell_args=a -shell_args=b".
// In Java's DistributedShell that flag takes every word up to the next flag.
func spreadShellArgs(flags *flag.FlagSet, args []string) []string {
	named := func(arg string) *flag.Flag {
		name, dashed := strings.CutPrefix(arg, "-")
		if !dashed {
			return nil
		}
		name, _, _ = strings.Cut(strings.TrimPrefix(name, "-"), "=")
		return flags.Lookup(name)
	}
	var spread []string
	for len(args) > 0 && named(args[0]) != nil {
		arg, f := args[0], named(args[0])
		args = args[1:]
		_, isSwitch := f.Value.(interface{ IsBoolFlag() bool })
		switch {
		case isSwitch || strings.Contains(arg, "=") || len(args) == 0:
			spread = append(spread, arg)
		case f.Name == "shell_args":
			for ; len(args) > 0 && args[0] != "--" && named(args[0]) == nil; args = args[1:] {
				spread = append(spread, "-shell_args="+args[0])
			}
		default:
			spread, args = append(spread, arg, args[0]), args[1:]
		}
	}
	return append(spread, args...)
}
