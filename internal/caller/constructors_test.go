package caller_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
)

// givenNil calls each public function that takes a configuration, or a client that carries one.
var givenNil = map[string]func(context.Context) error{
	"amrmclient.New": func(context.Context) error {
		return errorOf(amrmclient.New(nil, amrmclient.HandlerFuncs{}, amrmclient.Options{}))
	},
	"applogs.New": func(context.Context) error { return errorOf(applogs.New(nil, applogs.Options{})) },
	"appmaster.NewPool": func(ctx context.Context) error {
		return errorOf(appmaster.NewPool[int, int](ctx, nil, appmaster.PoolOptions{}))
	},
	"appsubmit.Attach":       func(ctx context.Context) error { return errorOf(appsubmit.Attach(ctx, nil, yarn.ApplicationID{})) },
	"appsubmit.CheckStaging": func(ctx context.Context) error { return errorOf(appsubmit.CheckStaging(ctx, nil)) },
	"appsubmit.Find":         func(ctx context.Context) error { return errorOf(appsubmit.Find(ctx, nil, "key")) },
	"appsubmit.Submit": func(ctx context.Context) error {
		return errorOf(appsubmit.Submit(ctx, nil, appsubmit.Spec{Name: "a", Unmanaged: true}))
	},
	"auth.Load":  func(context.Context) error { return errorOf(auth.Load(nil)) },
	"client.New": func(context.Context) error { return errorOf(client.New(nil, client.Options{})) },
	"hadoopfs.Open": func(context.Context) error {
		_, _, err := hadoopfs.Open(nil, "/a", hadoopfs.Options{})
		return err
	},
	"service.Attach": func(ctx context.Context) error { return errorOf(service.Attach(ctx, nil, "a", service.Options{})) },
	"service.List":   func(ctx context.Context) error { return errorOf(service.List(ctx, nil)) },
	"service.Start": func(ctx context.Context) error {
		return errorOf(service.Start(ctx, nil, service.Spec{}, service.Options{}))
	},
	"nmclient.New": func(context.Context) error { return errorOf(nmclient.New(nil, nil, nmclient.Options{})) },
}

func TestNoConstructorPanicsOnNil(t *testing.T) {
	assert.ElementsMatch(t, takersOfAConfiguration(t), slices.Collect(maps.Keys(givenNil)), "add each new one to givenNil")
	for name, call := range givenNil {
		assert.NotPanics(t, func() { assert.ErrorContains(t, call(t.Context()), "nil", name) }, name)
	}
}

// In these, a nil Options.Config means the container's own. Outside a container there is none.
func TestANilConfigurationInOptionsIsLookedFor(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	t.Setenv("CONTAINER_ID", "")
	ctx := t.Context()
	assert.Error(t, appmaster.Run(ctx, appmaster.Options{}, func(context.Context, *appmaster.Master) error { return nil }))
	assert.Error(t, worker.Serve(ctx, worker.Options{}, func(_ context.Context, n int) (int, error) { return n, nil }))
	assert.Error(t, worker.Join(ctx, worker.Options{}, func(context.Context, worker.Member) error { return nil }))
}

// takersOfAConfiguration reads the source of the public packages, so that none can be left out.
func takersOfAConfiguration(t *testing.T) (names []string) {
	taker := regexp.MustCompile(`(?m)^func ([A-Z]\w*)(?:\[.*?\])?\([^)]*\*(?:yarnconf\.Config|\w+\.Client|Master)[,)]`)
	module := os.DirFS("../..")
	require.NoError(t, fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{"internal", "examples", "cmd"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(module, name)
		for _, match := range taker.FindAllSubmatch(source, -1) {
			names = append(names, path.Dir(name)+"."+string(match[1]))
		}
		return err
	}))
	return slices.DeleteFunc(names, func(name string) bool { return name == "appmaster.Run" }) // Its job takes the Master.
}
