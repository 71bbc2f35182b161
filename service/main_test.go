package service_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

const patience = time.Minute

func TestMain(m *testing.M) {
	service.Main()
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		serve()
	}
	m.Run()
}

// serve is an instance. Like most servers, it dies at once on SIGTERM.
func serve() {
	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Getenv("GREETING")) })
	http.HandleFunc("/pid", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Getpid()) })
	http.HandleFunc("/peers/{component}", func(w http.ResponseWriter, r *http.Request) {
		peers, err := service.Lookup(r.Context(), r.PathValue("component"))
		fmt.Fprint(w, strings.Join(peers, " "), err)
	})
	panic(http.ListenAndServe(os.Getenv("NM_HOST")+":"+os.Getenv("PORT_HTTP"), nil))
}

func server(t *testing.T, name string, count int, greeting string) service.Component {
	self, err := os.Executable()
	require.NoError(t, err)
	return service.Component{
		Name: name, Count: count, Command: "exec " + strconv.Quote(self) + " serve", Ports: []string{"http"},
		Configuration: service.Configuration{Env: map[string]string{"GREETING": greeting}},
		Drain:         service.Duration(time.Second), Update: service.UpdatePolicy{MinReady: service.Duration(100 * time.Millisecond)},
	}
}

func shop(version string, components ...service.Component) service.Spec {
	return service.Spec{Name: "shop", Version: version, Components: components}
}

type rig struct {
	*testing.T
	ctx     context.Context
	cluster *yarntest.Cluster
	rm      *client.Client
}

func newRig(t *testing.T, options yarntest.Options) *rig {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	t.Cleanup(cancel)
	cluster := yarntest.Start(t, options)
	rm, err := client.New(cluster.Config(), client.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = rm.Close() })
	return &rig{t, ctx, cluster, rm}
}

func (r *rig) start(spec service.Spec) *service.Service {
	r.Helper()
	s, err := service.Start(r.ctx, r.rm, spec, service.Options{})
	require.NoError(r, err)
	return s
}

func (r *rig) status(s *service.Service) service.Status {
	r.Helper()
	status, err := s.Status(r.ctx)
	require.NoError(r, err)
	return status
}

// containers returns those of a component's ready instances, by name.
func (r *rig) containers(s *service.Service) map[string]yarn.ContainerID {
	ids := map[string]yarn.ContainerID{}
	for _, c := range r.status(s).Components {
		for _, in := range c.Instances {
			if in.State == service.StateReady {
				ids[in.Name] = in.Container
			}
		}
	}
	return ids
}

func (r *rig) await(what string, condition func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		require.True(r, time.Now().Before(deadline), "waiting until %s", what)
	}
}

// ask returns what each of a component's endpoints answers.
func ask(ctx context.Context, s *service.Service, component, path string) (answers []string, err error) {
	endpoints, err := s.Endpoints(ctx, component)
	for _, endpoint := range endpoints {
		answer, getErr := get(ctx, "http://"+endpoint+path)
		answers, err = append(answers, answer), errors.Join(err, getErr)
	}
	return answers, err
}

func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return string(body), err
}

func (r *rig) answers(s *service.Service, component, path string) []string {
	r.Helper()
	answers, err := ask(r.ctx, s, component, path)
	require.NoError(r, err)
	return answers
}

// keepCalling checks, until stop is called, that a component has enough endpoints and that each answers.
func (r *rig) keepCalling(s *service.Service, component string, least int) (stop func()) {
	done := make(chan struct{})
	var calling sync.WaitGroup
	calling.Go(func() {
		for {
			started := time.Now()
			answers, err := ask(r.ctx, s, component, "/")
			// A caller that a busy machine has held up for longer than the drain is promised nothing.
			if time.Since(started) < time.Second && (!assert.NoError(r, err) || !assert.GreaterOrEqual(r, len(answers), least)) {
				return
			}
			select {
			case <-done:
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	})
	stop = sync.OnceFunc(func() { close(done); calling.Wait() })
	r.Cleanup(stop)
	return stop
}
