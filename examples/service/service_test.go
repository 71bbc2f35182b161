package main

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	service.Main()
	yarntest.StandIn(main) // In a container, the test binary is the program.
	m.Run()
}

func TestAGoodUpdateRollsThroughAndABadOneIsUndone(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	rm, err := client.New(cluster.Config(), client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer rm.Close()

	for _, greeting := range []string{"hello", "howdy"} {
		greeter, err := deploy(t.Context(), rm, quickSpec(t, greeting))
		if err != nil {
			t.Fatal(err)
		}
		expectGreetings(t, greeter, greeting)
	}

	broken := quickSpec(t, "oops")
	broken.Components[0].Command = "echo no database >&2; exit 1"
	greeter, err := deploy(t.Context(), rm, broken)
	if !errors.Is(err, service.ErrRolledBack) || !strings.Contains(err.Error(), "no database") {
		t.Fatalf("got %v, want a rollback that quotes standard error", err)
	}
	expectGreetings(t, greeter, "howdy")
}

// quickSpec leaves out the pauses that protect a real service's clients.
func quickSpec(t *testing.T, greeting string) service.Spec {
	spec, err := define(greeting)
	if err != nil {
		t.Fatal(err)
	}
	spec.Components[0].Drain = service.NoTime
	spec.Components[0].Update.MinReady = service.Duration(100 * time.Millisecond)
	return spec
}

func expectGreetings(t *testing.T, greeter *service.Service, greeting string) {
	t.Helper()
	endpoints, err := greeter.Endpoints(t.Context(), "web")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, endpoint := range endpoints {
		got = append(got, get(t, "http://"+endpoint))
	}
	slices.Sort(got)
	if want := []string{greeting + " from web-0", greeting + " from web-1", greeting + " from web-2"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if peers := get(t, "http://"+endpoints[0]+"/peers"); !slices.Contains(strings.Fields(peers), endpoints[0]) {
		t.Errorf("%s is not among its own peers: %s", endpoints[0], peers)
	}
}

func get(t *testing.T, url string) string {
	t.Helper()
	direct := http.Client{Transport: &http.Transport{DisableKeepAlives: true}} // with no proxy
	reply, err := direct.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(body))
}
