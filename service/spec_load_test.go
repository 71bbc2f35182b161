package service

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var sampleYarnfiles = []string{"testdata/shop.yaml", "testdata/ledger.json"}

// webWith returns a Yarnfile whose one component has further fields, from line 6 on.
func webWith(fields ...string) string {
	return "name: shop\ncomponents:\n- name: web\n  number_of_containers: 1\n  launch_command: serve\n  " + strings.Join(fields, "\n  ")
}

func mustParse(t *testing.T, file string) Spec {
	t.Helper()
	s, err := Parse([]byte(file))
	require.NoError(t, err)
	return s
}

func TestLoadTakesTheHabitsOfHadoopsFiles(t *testing.T) {
	s, err := Load("testdata/ledger.json")
	require.NoError(t, err)
	dir, err := filepath.Abs("testdata")
	require.NoError(t, err)
	assert.Equal(t, Spec{
		Name: "ledger", Lifetime: Duration(2 * time.Hour), Dir: dir,
		Description: "café 😀 http://ledger.example/ // not a comment",
		Kerberos:    Kerberos{Principal: "ledger@EXAMPLE.COM", Keytab: "file:///etc/ledger.keytab"},
		Components: []Component{{
			Name: "ledger", Count: 2, Command: "cd $PWD; exec ./serve &> `date +%s`.log",
			Resource:  Resource{MemoryMB: 256, VCores: 1},
			Readiness: Check{Type: CheckHTTP, Properties: map[string]string{"url": "http://${THIS_HOST}:7070/up", "timeout": "250", "max.success": "399"}},
			Placement: Placement{Constraints: []Constraint{{Type: AntiAffinity, Scope: ScopeNode, Tags: []string{"ledger"}}}},
			Configuration: Configuration{
				Env:   map[string]string{"LIB": "$PWD/lib", "DEBUG": "true", "RATE": "1.50"},
				Files: []File{{Type: FileTemplate, Name: "env.sh", Properties: map[string]string{"content": "export N=${n}", "n": "3"}}},
			},
		}},
	}, s)
}

func TestLoadNamesTheFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "shop.yaml")
	_, err := Load(name)
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, os.WriteFile(name, []byte(webWith("prots: [http]", "stopGrace: 3")), 0o600))
	_, err = Load(name)
	require.EqualError(t, err, name+`:6: components[0]: unknown field "prots" (did you mean "ports"?)`+"\n"+
		name+`:7: components[0]: unknown field "stopGrace" (did you mean "stop_grace"?)`)
}

func TestParseIgnoresHowAFileWasSaved(t *testing.T) {
	for _, name := range sampleYarnfiles {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		clean := string(data)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		require.NoError(t, err)
		for _, saved := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + clean + "\n\n", wide} {
			assert.Equal(t, mustParse(t, clean), mustParse(t, saved), name)
		}
	}
}

func TestSpecMarshalsInHadoopsShape(t *testing.T) {
	data, err := json.Marshal(Spec{Name: "shop", Lifetime: Duration(time.Hour), Components: []Component{{
		Name: "web", Command: "serve", Resource: Resource{MemoryMB: 256, VCores: 2}, Drain: NoTime, StopGrace: Duration(1500 * time.Millisecond),
	}}})
	require.NoError(t, err)
	assert.JSONEq(t, `{"name": "shop", "lifetime": 3600, "components": [{"name": "web", "number_of_containers": 0,
		"launch_command": "serve", "resource": {"memory": "256", "cpus": 2}, "drain": 0, "stop_grace": 1.5}]}`, string(data))
}

func TestParseReadsSizesAndTimes(t *testing.T) {
	for text, want := range map[string]int64{`256`: 256, `"256"`: 256, `256.0`: 256, `2g`: 2048, `2G`: 2048, `1.5Gi`: 1536, `512 MB`: 512} {
		assert.Equal(t, want, mustParse(t, webWith("resource: {memory: "+text+"}")).Components[0].Resource.MemoryMB, text)
	}
	for text, want := range map[string]time.Duration{`30`: 30 * time.Second, `"30"`: 30 * time.Second, `0.25`: 250 * time.Millisecond, `1m30s`: 90 * time.Second, `0`: 0, `null`: time.Hour} {
		assert.Equal(t, want, mustParse(t, webWith("drain: "+text)).Components[0].Drain.or(time.Hour), text)
	}
}

func TestParseSkipsWhatAStatusAdds(t *testing.T) {
	status := `{"name": "shop", "id": "application_1_0001", "state": "STABLE", "lifetime": 0, "launch_time": 1, "events": [{"text": "x"}],
		"components": [{"name": "web", "number_of_containers": 1, "launch_command": "serve", "state": "STABLE", "ready": 1, "quicklinks": [],
		"containers": [{"id": "container_1_0001_01_000002", "state": "READY"}]}], "kerberos_principal": {}, "tracking_url": "http://rm/"}`
	assert.Equal(t, mustParse(t, webWith()+"\nlifetime: -1"), mustParse(t, status))
}

func TestParseReadsAStatusBack(t *testing.T) {
	s := mustParse(t, webWith("ports: [http]"))
	data, err := json.Marshal(Status{
		Spec: s, State: "STABLE", Reason: "none", Launched: time.Unix(1, 0), TrackingURL: "http://rm/", Events: []Event{{Text: "started"}},
		Components: []ComponentStatus{{Component: s.Components[0], Reason: "none", Instances: []Instance{{Name: "web-0"}}}},
	})
	require.NoError(t, err)
	assert.Equal(t, s, mustParse(t, string(data)))
}

func TestParseWarnsOfWhatItDrops(t *testing.T) {
	s := mustParse(t, webWith("resource:", "  cpus: 1.5", "  additional: {gpu: {value: 1, tags: [a], attributes: {}}}")+"\ndocker_client_config: /c.json")
	assert.Equal(t, []string{
		"line 7: components[0].resource.cpus: YARN counts whole cores, so 1.5 becomes 1",
		"line 8: components[0].resource.additional.gpu.tags: not supported, and ignored",
		"line 9: docker_client_config: not supported, and ignored; the nodes must be able to pull the image by themselves",
	}, s.Warnings)
}

func TestParseRefusesAComponentsField(t *testing.T) {
	constraint := func(c string) string { return "placement_policy: {constraints: [{" + c + "}]}" }
	file := func(f string) string { return "configuration: {files: [{" + f + "}]}" }
	for field, want := range map[string]string{
		"Ports: [http]":                              `unknown field "Ports" (did you mean "ports"?)`,
		"memory: 1g":                                 `unknown field "memory" (the fields here are artifact, `,
		"ports: [8080]":                              `ports[0]: "8080" is not a name such as http`,
		"ports: [a-b, A_b]":                          "two ports would both be $PORT_A_B",
		"restart_policy: ALWAY":                      `(did you mean "ALWAYS"?)`,
		"resource: {memory: lots}":                   `"lots" is not a size`,
		"resource: {memory: 0}":                      `"0" is not a size`,
		"resource: {memory: '1,vcores=2'}":           "is not a size",
		"resource: {cpus: .nan}":                     "want a number of cores",
		"resource: {profile: small}":                 "resource.profile: resource profiles are not supported",
		"resource: {additional: {a: {unit: x}}}":     `unknown unit "x"`,
		"stop_grace: soon":                           `"soon" is not a length of time`,
		"stop_grace: -5":                             `"-5" is not a length of time`,
		"update: {max_surge: 0, max_unavailable: 0}": "cannot both be 0",
		"update: {max_surge: 25%}":                   `want a whole number, not "25%"`,
		"update: {max_surge: -1}":                    "-1 is not between 0 and 10000",
		"update: {deadline: 0}":                      "must be longer than 0",
		"dependencies: [wb]":                         `there is no component "wb" (did you mean "web"?)`,
		"dependencies: [web]":                        "cycle: web -> web",
		"decommissioned_instances: [db-0]":           `"db-0" is not an instance of this component`,
		"artifact: {type: TARBALL}":                  "artifact.id: this field is required",
		"artifact: {type: TARBALL, id: a.rar}":       "can be unpacked",
		"artifact: {type: SERVICE, id: ../x}":        "not a valid name",

		"readiness_check: {type: HTTP}":                                      "the component has no ports",
		"readiness_check: {port: http}":                                      "neither a number nor one of the component's ports",
		"readiness_check: {port: 70000}":                                     "70000 is not between 1 and 65535",
		"readiness_check: {port: 80, path: health}":                          "want the path of a URL",
		"readiness_check: {type: PORT, port: 80, path: /}":                   "only a check of type HTTP",
		"readiness_check: {type: DEFAULT, port: 80}":                         "must be of type HTTP or PORT",
		"readiness_check: {port: 80, properties: {port: 81}}":                "not in both",
		"readiness_check: {properties: {url: 'host:80'}}":                    "want a URL",
		"readiness_check: {properties: {url: 'http://h:${PORT_A}'}}":         "its only placeholder",
		"liveness_check: {port: 80, failures: 0}":                            "at least 1",
		"liveness_check: {path: /, port: 1, properties: {min.success: 400}}": "no status is between",

		constraint("type: AFFINITY"):                                      "it needs target_tags",
		constraint("target_tags: [web]"):                                  "type: this field is required",
		constraint("type: AFFINITY, target_tags: [db]"):                   `there is no component "db"`,
		constraint("node_partitions: [a, b]"):                             "only one partition",
		constraint("node_partitions: [a], scope: world"):                  `"world" is not one of node, rack`,
		constraint("node_partitions: [a], node_attributes: {os: [x, y]}"): "can combine node_partitions only",
		constraint("type: AFFINITY_WITH_CARDINALITY, target_tags: [web], min_cardinality: 1, max_cardinality: 0"): "below min_cardinality",

		file("type: JSON, dest_file: a, props: {}, properties: {}"): "given under two names",
		file("dest_file: a"):                                                  "type: this field is required",
		file("type: STATIC, dest_file: a"):                                    "src_file: this field is required",
		file("type: STATIC, dest_file: ../a, src_file: a"):                    "without a folder",
		file("type: STATIC, dest_file: /etc/a, src_file: a"):                  "without a folder",
		file("type: JSON, dest_file: .."):                                     "inside the working directory",
		file("type: STATIC, dest_file: tmp, src_file: a"):                     "reserved",
		file("type: STATIC, dest_file: a, src_file: a, properties: {b: c}"):   "has no properties",
		file("type: STATIC, dest_file: a, src_file: ./a, visibility: PUBLIC"): "cannot be PUBLIC",
		file("type: TEMPLATE, dest_file: a"):                                  "needs src_file, or the property content",
		file("type: XML, dest_file: a}, {type: JSON, dest_file: a"):           "two files have this name",
	} {
		_, err := Parse([]byte(webWith(field)))
		require.ErrorContains(t, err, want, field)
		assert.Regexp(t, `^line 6: components\[(0|web)\]`, err.Error(), field)
	}
}

func TestParseRefusesAService(t *testing.T) {
	const other = "\n- {name: %s, number_of_containers: %d, launch_command: x, dependencies: [%s]}"
	for file, want := range map[string]string{
		"name: shop": "components: a service needs at least one component",
		strings.Replace(webWith(), "shop", "My/Shop", 1):                                                                                     `line 1: name: "My/Shop" is not a valid name`,
		"name: a\ncomponents:\n- {name: b, launch_command: x}":                                                                               "line 3: components[b].number_of_containers: this field is required",
		"name: a\ncomponents:\n- {name: b, number_of_containers: 1}":                                                                         "line 3: components[b].launch_command: this field is required",
		"name: a\nartifact: {id: img}\ncomponents:\n- {name: b, number_of_containers: 1}":                                                    "line 4: components[b].launch_command: this field is required for DOCKER too",
		webWith() + fmt.Sprintf(other, "web", 1, ""):                                                                                         "line 7: components[web].name: two components have this name",
		webWith() + fmt.Sprintf(other, "db", 10000, ""):                                                                                      "10001 instances are above the limit of 10000",
		webWith("dependencies: [db]") + fmt.Sprintf(other, "db", 1, "web"):                                                                   "line 6: components[web].dependencies: they form a cycle: web -> db -> web",
		webWith() + strings.Repeat(fmt.Sprintf(other, "db", 1, ""), 1000):                                                                    "1001 components are above the limit of 1000",
		webWith() + "\ndependencies: [shop]":                                                                                                 "line 7: dependencies[0]: a service cannot depend on itself",
		webWith() + "\nkerberos_principal: {keytab: k}":                                                                                      "line 7: kerberos_principal.principal_name: this field is required",
		webWith() + "\nconfiguration:\n properties:\n  " + masterMemoryProperty + ": x":                                                      "line 9: configuration.properties." + masterMemoryProperty + ": want a whole number",
		webWith() + strings.Repeat(fmt.Sprintf(other, "db", 1, ""), 9) + "\nconfiguration: {env: {A: " + strings.Repeat("a", 400_000) + "}}": "above the limit of 3 MiB",
	} {
		_, err := Parse([]byte(file))
		require.ErrorContains(t, err, want)
	}
}

func TestParseKeepsSecretsOutOfErrors(t *testing.T) {
	for _, env := range []string{"[KEY=hunter2]", "KEY=hunter2", "{KEY=hunter2}", "{KEY: *hunter2}", "{KEY: !hunter2 }", "{KEY: [hunter2]}", `{KEY: "hunter2\0"}`} {
		_, err := Parse([]byte(webWith("configuration:", "  env: "+env)))
		require.ErrorContains(t, err, "line 7: ", env)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

// FuzzParse checks that whatever loads also comes back the same from its own JSON, by both routes.
func FuzzParse(f *testing.F) {
	for _, name := range sampleYarnfiles {
		data, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add([]byte(webWith("update: {max_surge: 0}", "drain: 0.000000001")))
	f.Add([]byte("&a {<<: *a}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse(data)
		if err != nil {
			assert.NotContains(t, err.Error(), "\x1b")
			return
		}
		s.Warnings = nil
		written, err := json.Marshal(s)
		require.NoError(t, err)
		assert.Equal(t, s, mustParse(t, string(written)))
		var plain Spec
		require.NoError(t, json.Unmarshal(written, &plain))
		assert.Equal(t, s, plain)
	})
}
