package instance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/yarnkit/yarnkit/internal/text"
)

// EnvEndpoints is the variable with the URL at which an instance looks up endpoints.
const EnvEndpoints = "YARNKIT_ENDPOINTS"

const (
	// freshFor is well below the time for which an instance drains.
	freshFor = 250 * time.Millisecond
	// The ApplicationMaster has firstLookupLimit to answer, or lookupLimit if there is an older answer.
	lookupLimit, firstLookupLimit = time.Second, 10 * time.Second
)

// Lookup asks the supervisor of this instance for the host:port of each ready instance of a
// component. "web/admin" asks for another port than the component's first.
func Lookup(ctx context.Context, component string) ([]string, error) {
	base := os.Getenv(EnvEndpoints)
	if base == "" {
		return nil, errors.New("this process is not an instance of a service: " + EnvEndpoints + " is not set")
	}
	endpoints, err := fetchEndpoints(ctx, base+"/"+url.PathEscape(component))
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // The URL is the instance's secret.
	}
	if err != nil {
		return nil, fmt.Errorf("looking up the endpoints of %q: %w", component, err)
	}
	return endpoints, nil
}

// loopbackClient uses no proxy.
var loopbackClient = &http.Client{Transport: &http.Transport{IdleConnTimeout: time.Minute}}

func fetchEndpoints(ctx context.Context, address string) ([]string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := loopbackClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(text.Line(string(body)))
	}
	return strings.Fields(string(body)), nil
}

type lookupFunc func(ctx context.Context, component, port string) ([]string, error)

// A directory answers an instance's questions about endpoints.
type directory struct {
	// prefix is random, since other users of the node can reach loopback too.
	prefix string
	lookup lookupFunc
	asking singleflight.Group

	mu      sync.Mutex
	answers map[string]answer // by COMPONENT[/PORT]
}

type answer struct {
	endpoints []string
	at        time.Time
}

func newDirectory(lookup lookupFunc) *directory {
	return &directory{prefix: "/" + rand.Text(), lookup: lookup, answers: map[string]answer{}}
}

// serveDirectory returns the value for [EnvEndpoints].
func serveDirectory(lookup lookupFunc) (base string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, fmt.Errorf("opening a port for %s: %w", EnvEndpoints, err)
	}
	d := newDirectory(lookup)
	server := &http.Server{Handler: d, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	return "http://" + listener.Addr().String() + d.prefix, func() {
		_ = server.Close()
		serving.Wait()
	}, nil
}

func (d *directory) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, ok := strings.CutPrefix(r.URL.Path, d.prefix+"/")
	name = strings.TrimSuffix(name, "/")
	switch {
	case !ok || name == "" || !utf8.ValidString(name):
		http.Error(w, "name a component, as in $"+EnvEndpoints+"/COMPONENT or $"+EnvEndpoints+"/COMPONENT/PORT", http.StatusNotFound)
		return
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "use GET", http.StatusMethodNotAllowed)
		return
	}
	// Callers share one question, so it must not end when the first of them hangs up.
	endpoints, err, _ := d.asking.Do(name, func() (any, error) { return d.endpoints(context.WithoutCancel(r.Context()), name) })
	switch {
	case status.Code(err) == codes.NotFound:
		http.Error(w, status.Convert(err).Message(), http.StatusNotFound)
	case err != nil:
		w.Header().Set("Retry-After", "1")
		http.Error(w, "no endpoints are known yet: "+status.Convert(err).Message(), http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		for _, endpoint := range endpoints.([]string) {
			fmt.Fprintln(w, endpoint)
		}
	}
}

// endpoints falls back on the last answer if the ApplicationMaster gives none.
func (d *directory) endpoints(ctx context.Context, name string) ([]string, error) {
	d.mu.Lock()
	last, known := d.answers[name]
	d.mu.Unlock()
	limit := firstLookupLimit
	if known {
		if time.Since(last.at) < freshFor {
			return last.endpoints, nil
		}
		limit = lookupLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	component, port, _ := strings.Cut(name, "/")
	endpoints, err := d.lookup(ctx, component, port)

	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		if !known || status.Code(err) == codes.NotFound {
			delete(d.answers, name)
			return nil, err
		}
		endpoints = last.endpoints
	}
	d.answers[name] = answer{endpoints, time.Now()}
	return endpoints, nil
}
