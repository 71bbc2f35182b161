// Package batch is what package job and "yarnkit run" share: a program that ships
// itself, plays each role, and brings back what its work printed and wrote.
package batch

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/yarn"
)

// Settings are the values of the flags that both have.
type Settings struct {
	Local, Detach               bool
	Name, Key, Queue, Partition string
	Keytab, Principal           string
	Executable, Image           string
	Output                      string
	Env                         Variables

	Memory, MasterMemory Megabytes
	VCores, GPUs         int64
	Tries                int

	// Timeout is left to the caller's own flag.
	Timeout, TaskTimeout, StopGrace time.Duration
}

// Flags returns flags that fill in s. The amounts in s are their defaults.
func (s *Settings) Flags() *flag.FlagSet {
	s.Memory, s.MasterMemory, s.Env = cmp.Or(s.Memory, 1024), cmp.Or(s.MasterMemory, 1024), Variables{}
	f := flag.NewFlagSet("", flag.ContinueOnError)
	f.BoolVar(&s.Local, "local", false, "run on an embedded cluster, without Hadoop")
	f.BoolVar(&s.Detach, "detach", false, "print the application's id and leave; 'yarnkit wait' collects the output")
	f.StringVar(&s.Name, "name", s.Name, "the application's `name`")
	f.StringVar(&s.Key, "key", "", "if a live application of yours has this `key`, wait for that one and start none")
	f.StringVar(&s.Queue, "queue", "", "the `queue` to run in")
	f.StringVar(&s.Partition, "partition", "", "run the workers on nodes with this `label`")
	f.StringVar(&s.Keytab, "keytab", "", "log in with this `file`, and ship it to the ApplicationMaster for a long run")
	f.StringVar(&s.Principal, "principal", "", "the keytab's `principal`, if not its first")
	f.StringVar(&s.Executable, "executable", "", "ship this `file`, a build of this program for the nodes, in place of the running one")
	f.StringVar(&s.Image, "image", "", "run the workers in this Docker `image`")
	f.StringVar(&s.Output, "output", "", "bring output files to this local `folder`")
	f.Var(s.Env, "env", "set a variable in the containers, as `NAME=VALUE`, or as NAME to pass on yours; may be repeated")
	f.Var(&s.Memory, "memory", "the memory of each worker: a `size` such as 4g or 512m")
	f.Var(&s.MasterMemory, "master-memory", "the memory of the ApplicationMaster: a `size` such as 2g")
	f.Int64Var(&s.VCores, "vcores", cmp.Or(s.VCores, 1), "the `number` of vcores for each worker")
	f.Int64Var(&s.GPUs, "gpus", s.GPUs, "the `number` of GPUs for each worker")
	f.IntVar(&s.Tries, "tries", 4, "the `number` of times that a task or a gang may fail")
	f.DurationVar(&s.TaskTimeout, "task-timeout", 0, "fail a try that has run this long, as in 10m")
	f.DurationVar(&s.StopGrace, "stop-grace", 0, "give a task that is being stopped, or is about to be preempted, this long to save its work")
	return f
}

// Check finds values that no cluster would accept.
func (s *Settings) Check() error {
	switch {
	case s.Local && s.Detach:
		return errors.New("detach cannot go with local, whose cluster ends with this program; 'yarnkit local' starts one that stays")
	case s.Local && s.Image != "":
		return errors.New("image cannot go with local, whose cluster has no Docker runtime")
	case s.Principal != "" && s.Keytab == "":
		return errors.New("principal needs a keytab")
	case s.Tries < 1 || s.VCores < 1:
		return errors.New("tries and vcores must be at least 1")
	case s.GPUs < 0 || s.Timeout < 0 || s.TaskTimeout < 0 || s.StopGrace < 0:
		return errors.New("gpus and times cannot be negative")
	}
	return nil
}

func (s *Settings) workerSize() yarn.Resource {
	return yarn.Resource{MemoryMB: int64(s.Memory), VCores: s.VCores}.With(yarn.ResourceGPU, s.GPUs)
}

// Pool returns the options for a pool whose workers run this program in the given role.
func (s *Settings) Pool(c *Container, m *appmaster.Master, role string) appmaster.PoolOptions {
	return appmaster.PoolOptions{
		Launch: c.launch(m, role, s.workerEnv()), Resource: s.workerSize(), Partition: yarn.Partition(s.Partition),
		Tries: s.Tries, TaskTimeout: s.TaskTimeout, StopGrace: s.StopGrace,
	}
}

// Gang is like [Settings.Pool] for a gang.
func (s *Settings) Gang(c *Container, m *appmaster.Master, role string, size int) appmaster.GangOptions {
	return appmaster.GangOptions{
		Size: size, Launch: c.launch(m, role, s.workerEnv()), Resource: s.workerSize(), Partition: yarn.Partition(s.Partition),
		Tries: s.Tries, StopGrace: s.StopGrace,
	}
}

func (s *Settings) workerEnv() map[string]string {
	env := map[string]string{}
	if s.Image != "" {
		env["YARN_CONTAINER_RUNTIME_TYPE"], env["YARN_CONTAINER_RUNTIME_DOCKER_IMAGE"] = "docker", s.Image
	}
	maps.Copy(env, s.Env)
	return env
}

// Megabytes is a flag that takes a size, such as 4g.
type Megabytes int64

// Set implements [flag.Value].
func (m *Megabytes) Set(text string) error {
	// Hadoop's own M and G are decimal, which nobody who types 4G means.
	size, err := yarn.ParseResource("memory="+strings.ToLower(text), nil)
	if err != nil || size.MemoryMB < 1 || strings.Contains(text, ",") {
		return errors.New("want a size such as 4g or 512m, or a number of megabytes")
	}
	*m = Megabytes(size.MemoryMB)
	return nil
}

func (m *Megabytes) String() string { return fmt.Sprintf("%dm", int64(*m)) }

// Variables is a flag that collects environment variables.
type Variables map[string]string

// Set implements [flag.Value].
func (v Variables) Set(text string) error {
	name, value, given := strings.Cut(text, "=")
	if !given {
		if value, given = os.LookupEnv(name); !given {
			return fmt.Errorf("%s is not set here; give it as NAME=VALUE", name)
		}
	}
	v[name] = value
	return nil
}

// String hides the values, which may be secrets.
func (Variables) String() string { return "" }
