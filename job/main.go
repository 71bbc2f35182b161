package job

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/batch"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitTimeout     = 124
	exitInterrupted = 130
)

// Options configure [Main]. The zero value works.
type Options struct {
	// Name is the default of -name. If it is empty, that is the program's name.
	Name string
	// Workers is the default of -workers: 10 if zero.
	Workers int
	// Resource has the defaults of -memory, -vcores and -gpus: 1024 MB and one vcore if zero.
	Resource yarn.Resource

	// Inputs returns the files and folders for [Job.Splits]; [flag.Args] often fits. It is called on
	// the submitter, once the flags are parsed, and must name at least one. A local path is shipped
	// to every node. A URL, such as hdfs:///logs/2026-*, is read in place, and may be a pattern.
	Inputs func() []string
	// Prepare is called on the submitter, once the flags are parsed. It may add to the application,
	// as with Files or TokensFor. If it returns an error, nothing is submitted.
	Prepare func(*appsubmit.Spec) error
}

// plan is what the submitter tells its containers.
type plan struct {
	batch.Settings
	Workers int
	Args    []string
	// Flags has the text of each of the program's own flags, whose values may differ on a node.
	Flags  map[string]string
	Inputs []string
}

// Main is the rest of the program's main function, and never returns. It adds its flags to
// [flag.CommandLine], leaving out any name that the program has taken, and parses them; so the
// program must not call [flag.Parse].
//
// On the user's machine it submits the program, shows progress, prints the job's output and exits:
// with 0 for success, 1 for a failure, 2 for a wrong flag, 124 after -timeout, or the code
// of an [ExitError]. Ctrl-C kills the application, and exits with 130.
//
// In the ApplicationMaster it calls run. In a worker it calls the function of a task or gang, all
// of which must be listed in work. Whatever main does before Main, it does in every container too.
func Main(options Options, run func(context.Context, *Job) error, work ...Work) {
	program := filepath.Base(os.Args[0])
	if err := checkWork(run, work); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
		os.Exit(exitFailed)
	}
	p := newPlan(options, program)
	if role, inContainer := batch.Role(); inContainer {
		os.Exit(batch.Play(role, func(ctx context.Context, c *batch.Container, p *plan) error {
			if err := p.restoreFlags(); err != nil {
				return err
			}
			return play(ctx, role, &Job{container: c, plan: p, work: work}, run)
		}))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.
	code, err := p.submit(ctx, options)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		code = exitInterrupted
	case errors.Is(err, context.DeadlineExceeded) && p.Timeout > 0:
		fmt.Fprintf(os.Stderr, "%s: gave up after %v\n", program, p.Timeout)
		code = exitTimeout
	default:
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, text.Block(err.Error()))
		code = cmp.Or(code, exitFailed)
	}
	os.Exit(code)
}

// newPlan adds the flags that fill it in.
func newPlan(options Options, program string) *plan {
	size := options.Resource
	p := &plan{Args: os.Args[1:], Flags: map[string]string{}, Settings: batch.Settings{
		Name: cmp.Or(options.Name, program), Memory: batch.Megabytes(size.MemoryMB), VCores: size.VCores, GPUs: size.Get(yarn.ResourceGPU),
	}}
	flag.VisitAll(func(f *flag.Flag) { p.Flags[f.Name] = "" })
	ours := p.Settings.Flags()
	ours.IntVar(&p.Workers, "workers", cmp.Or(options.Workers, 10), "the largest `number` of workers for each task")
	ours.DurationVar(&p.Timeout, "timeout", 0, "kill the job after this long, as in 2h")
	_, inContainer := batch.Role()
	ours.VisitAll(func(f *flag.Flag) {
		switch {
		case flag.Lookup(f.Name) != nil:
		case inContainer && f.Name == "env": // It may name a variable that only the submitter has.
			flag.Func(f.Name, f.Usage, func(string) error { return nil })
		default:
			flag.Var(f.Value, f.Name, f.Usage)
		}
	})
	return p
}

// restoreFlags gives the flags in a container the values that they have on the submitter.
func (p *plan) restoreFlags() error {
	os.Args = append(os.Args[:1], p.Args...)
	if err := flag.CommandLine.Parse(p.Args); err != nil {
		return err
	}
	for name, value := range p.Flags {
		if f := flag.Lookup(name); f != nil && f.Value.String() != value {
			if err := f.Value.Set(value); err != nil {
				return fmt.Errorf("the flag -%s does not accept the text of its own value: %w", name, err)
			}
		}
	}
	return nil
}

func (p *plan) submit(ctx context.Context, options Options) (exitCode int, err error) {
	flag.Parse()
	if err := p.Check(); err != nil {
		return exitUsage, err
	}
	if p.Workers < 1 {
		return exitUsage, errors.New("workers must be at least 1")
	}
	spec := p.Spec()
	if err := p.prepare(options, &spec); err != nil {
		return 0, err
	}
	for name := range p.Flags { // only now, since the program may have called flag.Set
		p.Flags[name] = flag.Lookup(name).Value.String()
	}
	if p.Output != "" {
		if err := os.MkdirAll(p.Output, 0o777); err != nil {
			return 0, fmt.Errorf("the output folder: %w", err)
		}
	}
	cleanUp, err := shipInputs(ctx, p.Inputs, &spec)
	defer cleanUp()
	if err != nil {
		return 0, err
	}
	encoded, err := batch.EncodePlan(p)
	if err != nil {
		return 0, err
	}
	return batch.Submitter{
		Settings: &p.Settings, Config: loadConfig, CheckCluster: p.checkInputs,
		Collector: batch.Collector{Stdout: os.Stdout, Stderr: os.Stderr, OutputDir: p.Output},
	}.Run(ctx, spec, encoded)
}

func (p *plan) prepare(options Options, spec *appsubmit.Spec) error {
	if options.Inputs != nil {
		if p.Inputs = options.Inputs(); len(p.Inputs) == 0 {
			return errors.New("name at least one input: a file, a folder or a URL")
		}
	}
	if options.Prepare != nil {
		return options.Prepare(spec)
	}
	return nil
}

func loadConfig() (*yarnconf.Config, error) {
	conf, err := yarnconf.Load()
	if errors.Is(err, yarnconf.ErrNotFound) {
		err = fmt.Errorf("%w (-local needs no cluster)", err)
	}
	return conf, err
}
