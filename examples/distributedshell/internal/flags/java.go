package flags

import (
	"errors"
	"flag"
	"log/slog"
	"os"
	"regexp"
	"strings"
)

// registerJavaFlags covers the flags of Java's DistributedShell that concern
// Java itself, or services that yarnkit leaves out.
func (o *Options) registerJavaFlags(flags *flag.FlagSet) {
	flags.String("jar", "", "ignored: this program is its own ApplicationMaster, and needs no `jar`")
	flags.Func("log_properties", "a log4j properties `file`, of which only the root logger's level counts", o.readLogLevel)

	const timeline = "not supported: yarnkit does not use the Timeline Service"
	for _, name := range []string{"domain", "view_acls", "modify_acls", "flow_name", "flow_version", "flow_run_id"} {
		flags.Func(name, timeline, refuse(timeline))
	}
	flags.BoolFunc("create", timeline, refuse(timeline))
	const docker = "not supported: yarnkit does not pass on Docker credentials"
	flags.Func("docker_client_config", docker, refuse(docker))
}

func refuse(reason string) func(string) error {
	return func(string) error { return errors.New(reason) }
}

var rootLevel = regexp.MustCompile(`(?m)^\s*(?:log4j\.rootLogger|hadoop\.root\.logger)\s*[=:]\s*(?i:(TRACE|DEBUG|INFO|WARN|ERROR|FATAL))`)

func (o *Options) readLogLevel(path string) error {
	properties, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	match := rootLevel.FindSubmatch(properties)
	if match == nil {
		return errors.New("it sets no level for log4j.rootLogger")
	}
	o.Job.LogLevel = map[string]slog.Level{
		"TRACE": slog.LevelDebug, "DEBUG": slog.LevelDebug, "INFO": slog.LevelInfo,
		"WARN": slog.LevelWarn, "ERROR": slog.LevelError, "FATAL": slog.LevelError,
	}[strings.ToUpper(string(match[1]))]
	return nil
}
