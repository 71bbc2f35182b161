package appsubmit

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/web/trust"
	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// plan is a Spec that has passed every check that needs no cluster.
type plan struct {
	context    yarn.SubmissionContext // still without id, files and tokens
	sources    []*source
	executable string // as a container names it; empty if none is staged
	settings   map[string]string
}

func newPlan(conf *yarnconf.Config, submitter *auth.Credentials, spec Spec) (*plan, error) {
	p := &plan{}
	if err := p.addSources(conf, spec); err != nil {
		return nil, err
	}
	if err := checkNames(p.sources); err != nil {
		return nil, err
	}
	if err := p.addKeytab(conf, &spec.Keytab, submitter); err != nil {
		return nil, err
	}
	master, err := masterLaunch(spec, p.executable)
	if err != nil {
		return nil, err
	}
	p.context = spec.submissionContext(master)
	p.context.Name = cmp.Or(spec.Name, strings.TrimPrefix(p.executable, "./"))
	p.settings = conf.With(manifest.KeepContainersKey, strconv.FormatBool(spec.KeepContainers)).ForContainers()
	return p, trust.Ship(conf, p.settings)
}

func (p *plan) addSources(conf *yarnconf.Config, spec Spec) error {
	if spec.Master.Executable != "" {
		program, err := executableSource(spec.Master, nodePlatform(conf))
		if err != nil {
			return fmt.Errorf("the executable: %w", err)
		}
		p.sources, p.executable = append(p.sources, program), "./"+program.Name
	}
	for _, file := range spec.Files {
		s, err := newSource(file)
		if err != nil {
			return fmt.Errorf("stage %q: %w", cmp.Or(file.Path, file.Name), err)
		}
		p.sources = append(p.sources, s)
	}
	return nil
}

// addKeytab also completes the keytab's principal, since a node has another name, and may have another default realm.
func (p *plan) addKeytab(conf *yarnconf.Config, keytab *Keytab, submitter *auth.Credentials) error {
	if *keytab == (Keytab{}) {
		return nil
	}
	if keytab.Principal == "" || keytab.Path == "" || location.IsURL(keytab.Path) {
		return invalid("a Keytab needs a Principal and a local Path")
	}
	if submitter.RealUser() != "" {
		return invalid("a Keytab cannot be staged for a proxy user, who would get the keys of %s", submitter.RealUser())
	}
	// Otherwise a wrong keytab would show only days later, when the tokens expire.
	login, err := auth.FromKeytab(keytab.Principal, keytab.Path)
	if err != nil {
		return err
	}
	keytab.Principal = login.Principal()
	if login = login.ForCluster(conf); login.User() != submitter.User() {
		return invalid("the Keytab is for %s, but the application is submitted as %s", login.User(), submitter.User())
	}
	s, err := newSource(File{Path: keytab.Path, Name: manifest.KeytabName})
	if err != nil {
		return fmt.Errorf("the keytab: %w", err)
	}
	for _, other := range p.sources {
		if other.info != nil && os.SameFile(other.info, s.info) {
			return invalid("the keytab %q is also among the Files, which workers are given", keytab.Path)
		}
	}
	s.masterOnly = true
	p.sources = append(p.sources, s)
	return nil
}

// masterLaunch returns the ApplicationMaster's launch, still without files.
func masterLaunch(spec Spec, executable string) (yarn.Launch, error) {
	m := spec.Master
	if spec.Unmanaged {
		if len(m.Args)+len(m.Script)+len(m.Env)+len(m.ExpandEnv) > 0 || spec.Keytab != (Keytab{}) {
			return yarn.Launch{}, invalid("YARN does not start an unmanaged ApplicationMaster, so it takes no command, environment or keytab")
		}
		return yarn.Launch{Access: spec.Access}, nil
	}
	l := yarn.Launch{Args: m.Args, Script: m.Script, Env: map[string]string{}, ExpandEnv: m.ExpandEnv, Access: spec.Access}
	maps.Copy(l.Env, m.Env)
	if executable != "" && m.Script == "" {
		l.Args = slices.Concat([]string{executable}, m.Args)
	}
	if len(l.Args) == 0 && l.Script == "" {
		return l, invalid("the ApplicationMaster has no program; set Master.Executable, to appsubmit.Self for the running one")
	}
	if spec.Keytab.Principal != "" {
		l.Env[manifest.EnvPrincipal] = spec.Keytab.Principal
	}
	if _, err := launch.Context(l, nil); err != nil {
		return l, fmt.Errorf("the ApplicationMaster: %w", err)
	}
	return l, nil
}

// reservedNames are taken in a container's working directory.
var reservedNames = []string{
	manifest.Name, manifest.KeytabName,
	"tmp", "sysfs", "container_tokens", "launch_container.sh", "default_container_executor.sh", "default_container_executor_session.sh",
}

// checkNames refuses names that a NodeManager would link over or into one another.
func checkNames(sources []*source) error {
	taken := map[string]bool{}
	for _, s := range sources {
		if slices.Contains(reservedNames, s.Name) {
			return invalid("every container has its own %q; give the file another Name", s.Name)
		}
		if taken[s.Name] {
			return invalid("two files are named %q; give one another Name", s.Name)
		}
		taken[s.Name] = true
	}
	for _, s := range sources {
		for dir := path.Dir(s.Name); dir != "."; dir = path.Dir(dir) {
			if taken[dir] {
				return invalid("%q would lie inside %q, which is a staged file too", s.Name, dir)
			}
		}
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", yarn.ErrInvalidRequest, fmt.Sprintf(format, args...))
}
