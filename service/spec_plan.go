package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	defaultVirtualRatio = 2.1
	// supervisorVirtualMB is enough for the address space that a Go program reserves at its start.
	supervisorVirtualMB = defaultMemoryMB * defaultVirtualRatio
)

// sources is what making a plan needs from outside.
type sources interface {
	// locate finds a URL, or a path on fs.defaultFS. A relative path is under the user's home.
	locate(ctx context.Context, location string) (url string, info hadoopfs.FileInfo, err error)
	// upload copies a file into the service's folder. The URL holds the content's hash and keeps the base name.
	upload(ctx context.Context, localPath string) (url string, err error)
	// saved returns the definition of another service.
	saved(ctx context.Context, service string) (Spec, error)
}

// surroundings is the cluster for which a plan is made.
type surroundings struct {
	conf             *yarnconf.Config
	user, serviceURL string
	types            yarn.ResourceTypes
	sources          sources
}

// makePlan uploads local files, but only once it has found no fault. The warnings include s.Warnings.
func (s Spec) makePlan(ctx context.Context, around surroundings) (p plan.Service, warnings []string, err error) {
	if err := s.check(); err != nil {
		return plan.Service{}, nil, err
	}
	var found findings
	root := found.root()
	if s = s.include(ctx, around.sources, root); found.err() != nil {
		return plan.Service{}, nil, found.err()
	}
	application, drafts := s.draft(root)
	application.Queue = cmp.Or(application.Queue, around.conf.Get(queueProperty))
	finder := &finder{sources: around.sources, dir: s.Dir, found: map[string]plan.File{}}
	finder.findKeytab(ctx, root.in("kerberos_principal.keytab"), s.Kerberos.Keytab, &application)
	for i := range drafts {
		d := &drafts[i]
		d.Container.Resource = around.resource(d.resource, d.resourceAt)
		for _, fetch := range d.fetches {
			finder.find(ctx, fetch.at, fetch.source)
		}
		if found.err() == nil {
			finder.files(d) // This finds sources that are used twice.
		}
	}
	if err := found.err(); err != nil {
		return plan.Service{}, nil, err
	}
	if err := finder.upload(ctx); err != nil {
		return plan.Service{}, nil, err
	}

	placeholders := around.placeholders(s.Name)
	p = plan.Service{Name: s.Name, Version: s.Version, Needs: s.Dependencies, Links: fillAll(s.Links, placeholders), Application: application}
	for i := range drafts {
		p.Components = append(p.Components, drafts[i].finish(finder, placeholders))
	}
	p.Spec, _ = json.Marshal(s) // Plain data always encodes.
	if bytes.Contains(p.Spec, []byte("${DOMAIN}")) {
		found.warnings = append(found.warnings, "${DOMAIN} is used, but instances get no DNS names; they find each other through $YARNKIT_ENDPOINTS")
	}
	return p, slices.Concat(s.Warnings, found.warnings), found.err()
}

func (d *componentDraft) finish(finder *finder, placeholders map[string]string) plan.Component {
	var names map[string]string
	d.Container.Files, names = finder.files(d)
	for i, config := range d.Process.Configs {
		d.Process.Configs[i].Source = names[config.Source]
	}
	d.Process.Placeholders = placeholders
	d.Container.Env = fillAll(d.Container.Env, overlay(placeholders, map[string]string{"COMPONENT_NAME": d.Name}))
	for _, name := range slices.Sorted(maps.Keys(d.Container.Env)) {
		if strings.Contains(d.Container.Env[name], "$") {
			d.at.in("configuration.env").in(name).warn("only the service's placeholders and ${COMPONENT_NAME} are filled here")
		}
	}
	return d.Component
}

func (around surroundings) resource(r Resource, at place) yarn.Resource {
	size := yarn.Resource{MemoryMB: cmp.Or(r.MemoryMB, defaultMemoryMB), VCores: cmp.Or(r.VCores, 1)}
	if least := around.leastMemoryMB(); size.MemoryMB < least {
		at.in("memory").warn("raised from %d to %d MB, as the cluster's check of virtual memory (yarn.nodemanager.vmem-check-enabled) would kill the supervisor",
			size.MemoryMB, least)
		size.MemoryMB = least
	}
	for _, name := range slices.Sorted(maps.Keys(r.Additional)) {
		amount := r.Additional[name]
		if isBasicResource(name) || amount.Value == 0 {
			continue
		}
		err := around.types.Check(yarn.Resource{}.With(name, 1))
		if err == nil && amount.Unit != "" {
			amount.Value, err = yarn.ConvertUnit(amount.Value, yarn.Unit(amount.Unit), around.types[name], yarn.RoundUp)
		}
		if err != nil {
			at.in("additional").in(name).fail("%w", err)
		}
		size = size.With(name, amount.Value)
	}
	return size
}

// leastMemoryMB returns the smallest request under which a supervisor passes the NodeManager's check of
// virtual memory, or 0 if any will do.
func (around surroundings) leastMemoryMB() int64 {
	if !around.conf.Bool("yarn.nodemanager.vmem-check-enabled", true) {
		return 0
	}
	ratio, err := strconv.ParseFloat(around.conf.Get("yarn.nodemanager.vmem-pmem-ratio"), 64)
	if valid := err == nil && ratio >= 1; !valid {
		ratio = defaultVirtualRatio
	}
	least := int64(math.Ceil(supervisorVirtualMB / ratio))
	if granted, err := around.conf.Int("yarn.scheduler.minimum-allocation-mb", 0); err == nil && granted >= least {
		return 0
	}
	return least
}

// placeholders returns those that are the same for the whole service.
func (around surroundings) placeholders(service string) map[string]string {
	values := map[string]string{
		"SERVICE_NAME": service, "SERVICE_NAME.lc": service, "USER": around.user,
		"SERVICE_HDFS_DIR":  around.serviceURL,
		"SERVICE_ZK_PATH":   "/services/yarn/users/" + around.user + "/" + service,
		"CLUSTER_ZK_QUORUM": cmp.Or(around.conf.Get("hadoop.registry.zk.quorum"), "localhost:2181"),
		"CLUSTER_FS_URI":    around.conf.Get("fs.defaultFS"),
	}
	if defaultFS, err := url.Parse(values["CLUSTER_FS_URI"]); err == nil {
		values["CLUSTER_FS_HOST"] = defaultFS.Hostname()
	}
	if domain := around.conf.Get("hadoop.registry.dns.domain-name"); domain != "" {
		values["DOMAIN"] = domain
	}
	return values
}

// fillAll returns texts with ${NAME} replaced in each value, or nil if there are none.
func fillAll(texts, placeholders map[string]string) map[string]string {
	var pairs []string
	for name, value := range placeholders {
		pairs = append(pairs, "${"+name+"}", value)
	}
	replacer, filled := strings.NewReplacer(pairs...), overlay(nil, texts)
	for key, text := range filled {
		filled[key] = replacer.Replace(text)
	}
	return filled
}
