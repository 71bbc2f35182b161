//go:build hadoop

package serving

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"
)

// Web describes a service whose one component, web, runs ./server.
type Web struct {
	Release string
	Count   int
	// Complaint makes the server print it and exit.
	Complaint string
	// Component holds further lines of YAML for the component.
	Component string
	// Principal, if set, logs in with the file "keytab" beside the Yarnfile.
	Principal string
}

const webYarnfile = `name: %s
version: %s
components:
  - name: web
    number_of_containers: %d
    launch_command: exec ./server
    resource: {memory: 256}
    ports: [http]
    readiness_check: {type: HTTP, port: http, path: /}
    liveness_check: {type: HTTP, port: http, path: /}
    configuration:
      env: {RELEASE: %[2]q, COMPLAINT: %[4]q, INSTANCE: "${COMPONENT_INSTANCE_NAME}"}
      files: [{type: STATIC, src_file: ./server, dest_file: server}]
    %s
`

// WriteWeb saves the Yarnfile and the server, and returns the Yarnfile's path.
func (s *Service) WriteWeb(w Web) string {
	s.t.Helper()
	s.Copy(s.Cluster.Build(s.t, "internal/test/real/serving/server"), "server")
	yarnfile := fmt.Sprintf(webYarnfile, s.Name, cmp.Or(w.Release, "one"), w.Count, w.Complaint, w.Component)
	if w.Principal != "" {
		yarnfile += fmt.Sprintf("kerberos_principal: {principal_name: %s, keytab: ./keytab}\n", w.Principal)
	}
	return s.Write(yarnfile)
}

// An Answer is what a server says of itself.
type Answer struct {
	Instance, Release, Container, Host string
	PID, SupervisorPID                 int
}

// httpClient makes a new connection for each call, as it would silently repeat one that failed on an old connection.
var httpClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 20 * time.Second}

func call(endpoint string) (a Answer, err error) {
	response, err := httpClient.Get("http://" + endpoint)
	if err != nil {
		return a, err
	}
	defer response.Body.Close()
	_, err = fmt.Fscanln(response.Body, &a.Instance, &a.Release, &a.Container, &a.Host, &a.PID, &a.SupervisorPID)
	return a, err
}

// Answers calls each endpoint that the command line lists, and returns the answers by instance. It
// requires the instances web-0 up to the count, and no others.
func (s *Service) Answers(t require.TestingT, count int) map[string]Answer {
	endpoints, answers := s.Endpoints(t), map[string]Answer{}
	require.Len(t, endpoints, count)
	for _, endpoint := range endpoints {
		answer, err := call(endpoint)
		require.NoError(t, err)
		answers[answer.Instance] = answer
	}
	for n := range count {
		require.Contains(t, answers, fmt.Sprint("web-", n))
	}
	return answers
}
