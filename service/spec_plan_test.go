package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// memorySources is a cluster with a few files and saved services.
type memorySources struct {
	files    map[string]hadoopfs.FileInfo
	services map[string]Spec
	uploads  int
}

func (m *memorySources) locate(_ context.Context, location string) (string, hadoopfs.FileInfo, error) {
	info, exists := m.files[location]
	if !exists {
		return "", info, &fs.PathError{Op: "stat", Path: location, Err: fs.ErrNotExist}
	}
	return "hdfs://ns/" + location, info, nil
}

func (m *memorySources) upload(_ context.Context, name string) (string, error) {
	m.uploads++
	data, err := os.ReadFile(name)
	return fmt.Sprintf("hdfs://ns/%.2x/%s", sha256.Sum256(data), filepath.Base(name)), err
}

func (m *memorySources) saved(_ context.Context, name string) (Spec, error) {
	s, exists := m.services[name]
	if !exists {
		return s, fmt.Errorf("service %s: %w", name, fs.ErrNotExist)
	}
	return s, nil
}

func memorySurroundings() (surroundings, *memorySources) {
	m := &memorySources{files: map[string]hadoopfs.FileInfo{
		"apps/web.tar.gz": {Size: 7, ModTime: time.UnixMilli(9)}, "site.xml": {}, "apps": {Mode: fs.ModeDir},
	}}
	return surroundings{
		conf: yarnconf.New(map[string]string{"fs.defaultFS": "hdfs://ns:8020"}), user: "ann", serviceURL: "hdfs://ns/shop",
		types: yarn.ResourceTypes{yarn.ResourceGPU: "", "disk": "Mi"}, sources: m,
	}, m
}

func mustPlan(t *testing.T, s Spec, around surroundings) (plan.Service, []string) {
	t.Helper()
	p, warnings, err := s.makePlan(t.Context(), around)
	require.NoError(t, err)
	return p, warnings
}

func planOfWeb(t *testing.T, fields ...string) (plan.Component, []string) {
	t.Helper()
	around, _ := memorySurroundings()
	p, warnings := mustPlan(t, mustParse(t, webWith(fields...)), around)
	return p.Components[0], warnings
}

func TestPlanOfAWholeService(t *testing.T) {
	s, err := Load("testdata/shop.yaml")
	require.NoError(t, err)
	around, sources := memorySurroundings()
	before, err := json.Marshal(s)
	require.NoError(t, err)
	p, warnings := mustPlan(t, s, around)
	assert.Empty(t, warnings)
	assert.Equal(t, 1, sources.uploads)
	assert.JSONEq(t, string(before), string(p.Spec))
	assert.Equal(t, "1.10", p.Version)
	assert.Equal(t, map[string]string{"Front": "http://shop.example/shop/ann"}, p.Links)
	assert.Equal(t, plan.Application{Queue: "serving", Lifetime: 2 * time.Hour, MasterMemoryMB: 512}, p.Application)

	require.Len(t, p.Components, 2)
	db, web := p.Components[0], p.Components[1]
	assert.Equal(t, plan.Container{
		Resource: yarn.Resource{MemoryMB: 4096, VCores: 1}.With(yarn.ResourceGPU, 1).With("disk", 2048),
		Tags:     []string{"db"}, Constraints: []plan.Constraint{{Tags: []string{"db"}}},
	}, db.Container)
	assert.Equal(t, []int{0, 2}, db.Numbers())
	assert.Equal(t, plan.OnFailure, db.Restart)

	uploaded, err := sources.upload(t.Context(), "testdata/web.conf")
	require.NoError(t, err)
	assert.Equal(t, plan.Component{
		Name: "web", Count: 3, DependsOn: []string{"db"}, Restart: plan.Always, Drain: 2 * time.Second, StopGrace: 30 * time.Second,
		Update: plan.Update{MaxSurge: 2, Deadline: 5 * time.Minute},
		Container: plan.Container{Resource: yarn.Resource{MemoryMB: 2048, VCores: 2}, Files: []plan.File{
			{Name: "lib", URL: "hdfs://ns/apps/web.tar.gz", Unpack: true, Stamp: "7-9"},
			{Name: ".yarnkit-source-1", URL: uploaded},
		}},
		Process: plan.Process{
			Command: "exec lib/web --port $PORT_HTTP", Env: map[string]string{"REGION": "north", "MODE": "own"}, Ports: []string{"http", "admin"},
			Placeholders: map[string]string{
				"SERVICE_NAME": "shop", "SERVICE_NAME.lc": "shop", "USER": "ann", "CLUSTER_FS_URI": "hdfs://ns:8020", "CLUSTER_FS_HOST": "ns",
				"SERVICE_HDFS_DIR": "hdfs://ns/shop", "CLUSTER_ZK_QUORUM": "localhost:2181", "SERVICE_ZK_PATH": "/services/yarn/users/ann/shop",
			},
			Configs: []plan.Config{
				{Name: "app.properties", Format: plan.Properties, Properties: map[string]string{"threads": "4", "name": "web"}},
				{Name: "web.conf", Format: plan.Template, Source: ".yarnkit-source-1"},
			},
			Readiness: &plan.Check{Port: "http", Path: "/ready", MinStatus: 200, MaxStatus: 299, Timeout: time.Second, Interval: 2 * time.Second, Failures: 2},
			Liveness:  &plan.Check{Port: "admin", Path: "/health", MinStatus: 200, MaxStatus: 299, Timeout: 500 * time.Millisecond, Interval: 5 * time.Second, Failures: 3},
		},
	}, web)
}

func TestDefinitionChangesOnlyWithWhatRuns(t *testing.T) {
	s, err := Load("testdata/shop.yaml")
	require.NoError(t, err)
	around, sources := memorySurroundings()
	definition := func() string {
		p, _ := mustPlan(t, s, around)
		return p.Component("web").Definition()
	}
	first := definition()
	s.Version, s.Description, s.Components[0].Count, s.Components[1].Command = "2", "new", 9, "other"
	slices.Reverse(s.Components[0].Configuration.Files)
	assert.Equal(t, first, definition())

	sources.files["apps/web.tar.gz"] = hadoopfs.FileInfo{Size: 7, ModTime: time.UnixMilli(10)}
	second := definition()
	assert.NotEqual(t, first, second)

	s.Dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "web.conf"), []byte("changed"), 0o600))
	assert.NotEqual(t, second, definition())
}

func TestPlanPicksHowToUpdate(t *testing.T) {
	const fixed = "readiness_check: {port: 80}\n  "
	for fields, want := range map[string][2]int{
		"ports: [http]":                {1, 0},
		fixed:                          {0, 1},
		"update: {max_surge: 0}":       {0, 1},
		"update: {max_unavailable: 2}": {0, 2},
		"update: {max_unavailable: 2, max_surge: 3}":        {3, 2},
		fixed + "update: {max_unavailable: 0}":              {1, 0},
		"liveness_check: {properties: {url: 'http://h:1'}}": {0, 1},
	} {
		web, _ := planOfWeb(t, fields)
		assert.Equal(t, want, [2]int{web.Update.MaxSurge, web.Update.MaxUnavailable}, fields)
	}
}

func TestPlanPicksTheReadinessCheck(t *testing.T) {
	const second = time.Second
	for fields, want := range map[string]*plan.Check{
		"":                                 nil,
		"readiness_check: {type: DEFAULT}": nil,
		"ports: [a, b]":                    {Port: "a", Timeout: second, Interval: 2 * second, Failures: 2},
		"ports: [a]\n  readiness_check: {type: DEFAULT, failures: 7}":              {Port: "a", Timeout: second, Interval: 2 * second, Failures: 7},
		"ports: [a]\n  configuration: {properties: {" + intervalProperty + ": 9}}": {Port: "a", Timeout: second, Interval: 9 * second, Failures: 2},
		"ports: [a, b]\n  liveness_check: {port: b}":                               {Port: "b", Timeout: 5 * second, Interval: 2 * second, Failures: 2},
		"readiness_check: {type: PORT, properties: {port: '80', timeout: 3000}}":   {Port: "80", Timeout: 3 * second, Interval: 2 * second, Failures: 2},
		"readiness_check: {type: HTTP, properties: {url: 'http://${THIS_HOST}:1', max.success: 404}}": {
			URL: "http://${THIS_HOST}:1", MinStatus: 200, MaxStatus: 404, Timeout: second, Interval: 2 * second, Failures: 2,
		},
	} {
		web, _ := planOfWeb(t, fields)
		assert.Equal(t, want, web.Process.Readiness, fields)
		assert.Equal(t, want != nil, web.Drain > 0, fields)
	}
}

func TestPlanPlacement(t *testing.T) {
	web := []string{"web"}
	for constraint, want := range map[string]yarn.Constraint{
		"node_partitions: [gpu]": nil,
		"type: ANTI_AFFINITY, scope: RACK, target_tags: [web], node_partitions: [gpu]": yarn.AntiAffinity{Scope: yarn.ScopeRack, Tags: web},
		"type: AFFINITY, target_tags: [web]":                                           yarn.Affinity{Tags: web},
		"type: AFFINITY_WITH_CARDINALITY, target_tags: [web], max_cardinality: 2":      yarn.Cardinality{Tags: web, Max: 2},
		"type: AFFINITY_WITH_CARDINALITY, target_tags: [web], max_cardinality: 0":      yarn.AntiAffinity{Tags: web},
		"type: AFFINITY_WITH_CARDINALITY, target_tags: [web], min_cardinality: 2":      yarn.Cardinality{Tags: web, Min: 2, Max: math.MaxInt32},
		"type: AFFINITY, node_attributes: {os: [a]}, node_partitions: [gpu]":           yarn.HasAttribute{Name: "os", Value: "a"},
		"type: ANTI_AFFINITY, node_attributes: {os: [a]}":                              yarn.LacksAttribute{Name: "os", Value: "a"},
		"type: ANTI_AFFINITY, target_tags: [web], node_attributes: {os: [a, b]}": yarn.AllOf{
			yarn.AntiAffinity{Tags: web}, yarn.AnyOf{yarn.HasAttribute{Name: "os", Value: "a"}, yarn.HasAttribute{Name: "os", Value: "b"}},
		},
	} {
		c, _ := planOfWeb(t, "placement_policy: {constraints: [{"+constraint+"}]}")
		assert.Equal(t, want, c.Container.Constraint(), constraint)
		assert.Equal(t, strings.Contains(constraint, "gpu"), c.Container.Partition == "gpu", constraint)
		_, err := convert.FromConstraint(c.Container.Constraint(), c.Container.Partition)
		assert.NoError(t, err, constraint)
	}
}

func TestPlanForDocker(t *testing.T) {
	web, warnings := planOfWeb(t, "artifact: {id: 'nginx:1'}", "run_privileged_container: true", "configuration:",
		"  properties: {docker.network: host}",
		"  env: {A: b, "+dockerMounts+": '/data/${USER}:/data:rw'}",
		"  files: [{type: STATIC, src_file: site.xml, dest_file: /etc/site.xml}]")
	assert.Empty(t, warnings)
	assert.Equal(t, map[string]string{
		"YARN_CONTAINER_RUNTIME_TYPE":                            "docker",
		"YARN_CONTAINER_RUNTIME_DOCKER_IMAGE":                    "nginx:1",
		"YARN_CONTAINER_RUNTIME_DOCKER_CONTAINER_NETWORK":        "host",
		"YARN_CONTAINER_RUNTIME_DOCKER_RUN_PRIVILEGED_CONTAINER": "true",
		"YARN_CONTAINER_RUNTIME_DOCKER_MOUNTS":                   "/data/ann:/data:rw," + web.Container.Files[0].Name + ":/etc/site.xml:ro",
	}, web.Container.Env)
	assert.Equal(t, map[string]string{"A": "b"}, web.Process.Env)
}

func TestPlanLeavesRoomForTheSupervisor(t *testing.T) {
	const minimum, ratio = "yarn.scheduler.minimum-allocation-mb", "yarn.nodemanager.vmem-pmem-ratio"
	for _, test := range []struct {
		settings map[string]string
		want     int64
	}{
		{nil, 256},
		{map[string]string{minimum: "128"}, 1024},
		{map[string]string{minimum: "128", ratio: "4.2"}, 512},
		{map[string]string{minimum: "128", ratio: "10"}, 256},
		{map[string]string{minimum: "128", "yarn.nodemanager.vmem-check-enabled": "false"}, 256},
	} {
		p, warnings := mustPlan(t, mustParse(t, webWith("resource: {memory: 256}")), surroundings{conf: yarnconf.New(test.settings)})
		assert.Equal(t, test.want, p.Components[0].Container.Resource.MemoryMB, test.settings)
		assert.Equal(t, test.want != 256, len(warnings) == 1, test.settings)
	}
}

func TestPlanFindsTheKeytab(t *testing.T) {
	around, sources := memorySurroundings()
	local, err := filepath.Abs("testdata/web.conf")
	require.NoError(t, err)
	for keytab, want := range map[string]plan.Application{
		"file:///etc/k":       {NodeKeytab: "/etc/k"},
		"file:/etc/k":         {NodeKeytab: "/etc/k"},
		"./testdata/web.conf": {LocalKeytab: local},
		"site.xml":            {ClusterKeytab: "hdfs://ns/site.xml"},
	} {
		s := mustParse(t, webWith())
		s.Kerberos, want.Principal = Kerberos{Principal: "a/_HOST", Keytab: keytab}, "a/_HOST"
		p, _ := mustPlan(t, s, around)
		assert.Equal(t, want, p.Application)
	}
	assert.Zero(t, sources.uploads)
}

func TestPlanFetchesASharedSourceOnce(t *testing.T) {
	web, _ := planOfWeb(t, "configuration:", "  files:",
		"  - {type: TEMPLATE, dest_file: a, src_file: site.xml}",
		"  - {type: STATIC, dest_file: b, src_file: site.xml, visibility: private}",
		"  - {type: HADOOP_XML, dest_file: c, src_file: site.xml}")
	require.Len(t, web.Container.Files, 1)
	assert.Equal(t, yarn.VisibilityPrivate, web.Container.Files[0].Visibility)
	assert.Equal(t, []plan.Config{{Name: "a", Format: plan.Template, Source: "b"}, {Name: "c", Format: plan.SiteXML, Source: "b"}}, web.Process.Configs)
}

func TestPlanUploadsNothingIfThereIsAFault(t *testing.T) {
	const files = "configuration: {files: [{type: STATIC, dest_file: a, src_file: ./web.conf}, {type: STATIC, dest_file: b, src_file: %s}]}"
	for fields, want := range map[string]string{
		fmt.Sprintf(files, "absent"):               "components[web].configuration.files[1].src_file: stat absent: file does not exist",
		fmt.Sprintf(files, "shop.yaml"):            "for the local file, write ./shop.yaml",
		fmt.Sprintf(files, "./absent"):             filepath.Join("testdata", "absent"),
		fmt.Sprintf(files, "../testdata"):          "not a regular file",
		fmt.Sprintf(files, "apps"):                 "is a folder",
		fmt.Sprintf(files, "../testdata/web.conf"): `"a" has the same source`,
		fmt.Sprintf(files, "site.xml") + "\n  resource: {additional: {gpu: {value: 1}}}": `(did you mean "yarn.io/gpu"?)`,
	} {
		s := mustParse(t, webWith(fields))
		s.Dir = "testdata"
		around, sources := memorySurroundings()
		_, _, err := s.makePlan(t.Context(), around)
		require.ErrorContains(t, err, want)
		assert.Zero(t, sources.uploads)
	}
}

func TestPlanWarnsOfWhatHasNoEffect(t *testing.T) {
	for fields, want := range map[string]string{
		"configuration: {properties: {yarn.service.container-failure.retry.max: 3}}": `"yarn.service.container-failure.retry.max" has no effect`,
		"configuration: {properties: {" + masterMemoryProperty + ": 3}}":             "has no effect here",
		"configuration: {properties: {" + endsServiceProperty + ": true}}":           "never ends",
		"configuration: {files: [{type: JSON, dest_file: a, src_file: b}]}":          "src_file: ignored",
		"configuration: {env: {PEER: 'db-0.${DOMAIN}'}}":                             "no DNS names",
		"readiness_check: {type: DEFAULT, properties: {dns.check.enabled: true}}":    `"dns.check.enabled" has no effect`,
		"readiness_check: {port: 1, properties: {timout: 1}}":                        `(did you mean "timeout"?)`,
		"resource: {additional: {memory-mb: {value: 1}}}":                            "additional.memory-mb: ignored",
		"resource: {cpus: 0.5}":          "0.5 becomes 1",
		"artifact: {id: web.tgz}":        "needs the type TARBALL",
		"run_privileged_container: true": "no effect without Docker",
	} {
		_, warnings := planOfWeb(t, fields)
		require.Len(t, warnings, 1, fields)
		assert.Contains(t, warnings[0], want)
	}
}

func TestPlanIncludesASavedService(t *testing.T) {
	around, sources := memorySurroundings()
	s := mustParse(t, webWith("dependencies: [store]")+"\n- {name: store, artifact: {type: SERVICE, id: kv}}")
	_, _, err := s.makePlan(t.Context(), around)
	require.ErrorIs(t, err, fs.ErrNotExist)

	kv := Spec{
		Name: "kv", Resource: Resource{MemoryMB: 3000}, Configuration: Configuration{Env: map[string]string{"A": "b"}},
		Components: []Component{{Name: "shard", Count: 4, Command: "x", Dependencies: []string{"root"}}, {Name: "root", Count: 1, Command: "y"}},
	}
	sources.services = map[string]Spec{"kv": kv}
	p, warnings := mustPlan(t, s, around)
	assert.Empty(t, warnings)
	require.Len(t, p.Components, 3)
	assert.Equal(t, []string{"root", "shard"}, p.Components[2].DependsOn)
	shard := p.Components[1]
	assert.Equal(t, 4, shard.Count)
	assert.EqualValues(t, 3000, shard.Container.Resource.MemoryMB)
	assert.Equal(t, kv.Configuration.Env, shard.Process.Env)
	assert.Len(t, mustParse(t, string(p.Spec)).Components, 3)

	const including = "name: shop\ncomponents:\n- {name: root, artifact: {type: SERVICE, id: kv}}\n- "
	p, _ = mustPlan(t, mustParse(t, including+"{name: shard, restart_policy: NEVER, configuration: {env: {C: d}}}"), around)
	shard.Restart, shard.Process.Env = plan.Never, map[string]string{"A": "b", "C": "d"}
	assert.Equal(t, shard, p.Components[1])

	_, _, err = mustParse(t, including+"{name: shart}").makePlan(t.Context(), around)
	require.ErrorContains(t, err, "components[shart].launch_command: this field is required")
	_, _, err = mustParse(t, including+"{name: again, artifact: {type: SERVICE, id: kv}}").makePlan(t.Context(), around)
	require.ErrorContains(t, err, "two components have this name")
}
