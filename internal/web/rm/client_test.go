package rm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// answering returns a client whose first ResourceManager is a standby, and whose second gives reply.
func answering(t *testing.T, reply string) *Client {
	standby := httptest.NewServer(http.RedirectHandler("/", http.StatusTemporaryRedirect))
	active := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }))
	t.Cleanup(standby.Close)
	t.Cleanup(active.Close)
	conf := yarnconf.New(map[string]string{
		"yarn.resourcemanager.ha.enabled": "true", "yarn.resourcemanager.ha.rm-ids": "a,b",
		"yarn.resourcemanager.webapp.address.a": standby.Listener.Addr().String(),
		"yarn.resourcemanager.webapp.address.b": active.Listener.Addr().String(),
	})
	pages, err := web.New(conf, caller.Options{Credentials: auth.New("alice")})
	require.NoError(t, err)
	t.Cleanup(pages.Close)
	return New(conf, pages)
}

func TestOnlyStrictRequestsHavePlaces(t *testing.T) {
	entry := func(id int, name string, count int, relax bool) string {
		return fmt.Sprintf(`{"priority":{"priority":0},"allocationRequestId":%d,"resourceName":%q,"numContainers":%d,"relaxLocality":%t,`+
			`"capability":{"memory":1024,"vCores":1}}`, id, name, count, relax)
	}
	requests, err := answering(t, `{"app":{"resourceRequests":[`+strings.Join([]string{
		entry(1, "*", 2, false), entry(1, "east", 2, true), entry(1, "/a", 2, false), entry(1, "/b", 2, true),
		entry(2, "west", 1, true), entry(2, "*", 1, true),
		entry(3, "*", 0, true),
	}, ",")+`]}}`).Pending(t.Context(), yarn.ApplicationID{})
	require.NoError(t, err)
	size := yarn.Resource{MemoryMB: 1024, VCores: 1}
	require.Equal(t, []Request{
		{Count: 2, Resource: size, Partition: yarn.DefaultPartition, Hosts: []string{"east"}, Racks: []string{"/b"}},
		{Count: 1, Resource: size, Partition: yarn.DefaultPartition},
	}, requests)
}

func TestUseOfLeavesAddsUpToTheRoot(t *testing.T) {
	leaf := func(name string) string {
		return `{"queueName":"` + name + `","resources":{"resourceUsagesByPartition":{"partitionName":"gpu","used":{"memory":1024}}}}`
	}
	queues, err := answering(t, `{"scheduler":{"schedulerInfo":{"queueName":"root","queues":{"queue":[`+
		leaf("a")+`,{"queueName":"b","queues":{"queue":`+leaf("c")+`}}]}}}}`).Queues(t.Context())
	require.NoError(t, err)
	used := map[string]int64{}
	for path, use := range queues {
		used[path] = use.Partitions["gpu"].MemoryMB
	}
	require.Equal(t, map[string]int64{"root": 2048, "root.a": 1024, "root.b": 1024, "root.b.c": 1024}, used)
}
