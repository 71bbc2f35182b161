package yarnconf

import (
	"os"
	"os/user"
	"regexp"
	"strings"
)

// maxSubstitutions is Hadoop's own limit on the variables in one value,
// counting those that other variables bring in.
const maxSubstitutions = 19

// reference matches an innermost ${name}.
var reference = regexp.MustCompile(`\$\{[^}$ ]+\}`)

// Expand is [Config.Get], except that it keeps white space, and returns an error
// if the value's variables form a cycle or need more than 19 substitutions.
//
// ${name} stands for a Java system property that has a meaning outside a JVM,
// such as user.name, or else for another setting. ${env.NAME} stands for an
// environment variable; ${env.NAME-text} gives text if the variable is unset,
// and ${env.NAME:-text} also if it is empty. As in Hadoop, expansion stops at
// the first name that stands for nothing.
func (c *Config) Expand(key string) (string, error) {
	value, _, err := c.expand(key)
	return value, err
}

// expand also returns the names of the variables that it replaced.
func (c *Config) expand(key string) (value string, used []string, err error) {
	raw := c.settings[currentName(key)].raw
	for value = raw; len(used) <= maxSubstitutions; {
		at := reference.FindStringIndex(value)
		if at == nil {
			return value, used, nil
		}
		ref := value[at[0]:at[1]]
		name := ref[len("${") : len(ref)-len("}")]
		replacement, ok := c.variable(name)
		if !ok {
			return value, used, nil
		}
		if strings.Contains(replacement, ref) {
			return raw, nil, nil // Hadoop leaves a value that names itself as written.
		}
		value, used = value[:at[0]]+replacement+value[at[1]:], append(used, name)
	}
	return "", nil, c.errorf(key, "its variables form a cycle or need more than %d substitutions, starting with ${%s}",
		maxSubstitutions, used[0])
}

func (c *Config) variable(name string) (string, bool) {
	lookup := systemProperty
	if strings.HasPrefix(name, "env.") {
		lookup = environmentVariable
	}
	if value, ok := lookup(name); ok {
		return value, true
	}
	s, ok := c.settings[currentName(name)]
	return s.raw, ok
}

func environmentVariable(expression string) (string, bool) {
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(expression, "env."), "-")
	if !hasFallback {
		return os.LookupEnv(name)
	}
	name, emptyIsUnset := strings.CutSuffix(name, ":")
	if value, set := os.LookupEnv(name); set && (value != "" || !emptyIsUnset) {
		return value, true
	}
	return fallback, true
}

func systemProperty(name string) (string, bool) {
	switch name {
	case "user.name", "user.home":
		u, err := user.Current()
		if err != nil {
			return "", false
		}
		if name == "user.home" {
			return u.HomeDir, true
		}
		return u.Username, true
	case "user.dir":
		dir, err := os.Getwd()
		return dir, err == nil
	case "java.io.tmpdir":
		return os.TempDir(), true
	case "file.separator":
		return string(os.PathSeparator), true
	case "path.separator":
		return string(os.PathListSeparator), true
	}
	return "", false
}
