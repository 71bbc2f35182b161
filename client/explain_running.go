package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/nm"
	"github.com/yarnkit/yarnkit/yarn"
)

// A running application can wait for things that the ResourceManager does not see. Its
// ApplicationMaster and its nodes know of those, but may be out of this machine's reach.
const (
	// nodeTimeout bounds each question to an ApplicationMaster or a node.
	nodeTimeout = 2 * time.Second
	// maxListed is the size above which an application's containers are not listed, and maxAsked
	// is how many of the newest are then asked after at their nodes.
	maxListed, maxAsked = 1000, 32
	maxNamed            = 3
	maxAccountSize      = 64 << 10
)

var causeOfReason = map[waiting.Cause]WaitCause{
	waiting.Storage:            WaitStorage,
	waiting.GangTooLarge:       WaitGangTooLarge,
	waiting.ContainersStarting: WaitContainersStarting,
}

// explainRunning gives the graver of the scheduler's reason and the application's own.
func (c *Client) explainRunning(ctx context.Context, report yarn.ApplicationReport) (Explanation, error) {
	pages, err := web.New(c.conf, caller.Options(c.options))
	if err != nil {
		return Explanation{}, err
	}
	defer pages.Close()
	requests, err := c.explainRequests(ctx, report)
	if err != nil {
		return Explanation{}, err
	}
	if own, found := c.askMaster(ctx, pages, report); found {
		if own.Cause == WaitGangTooLarge && requests.Cause != WaitNone {
			own.Sentence += " " + requests.Sentence // which says what keeps the other members out
		}
		return gravest(requests, own), nil
	}
	if requests.Cause == WaitNone {
		if fetching := c.fetchingContainers(ctx, pages, report); len(fetching) > 0 {
			return explanation(report, WaitContainersStarting, describeFetching(fetching)), nil
		}
	}
	return requests, pace.ContextError(ctx)
}

// askMaster returns the gravest reason that an ApplicationMaster of package appmaster gives
// for waiting. It reports false for any other ApplicationMaster, and for one that gives none.
func (c *Client) askMaster(ctx context.Context, pages *web.Client, report yarn.ApplicationReport) (Explanation, bool) {
	page, err := url.Parse(report.OriginalTrackingURL)
	if err != nil || page.Scheme != "http" || !strings.HasSuffix(page.Path, "/") {
		return Explanation{}, false
	}
	// The status page is on the ApplicationMaster's own host, which an unmanaged one leaves empty.
	if page.Hostname() != cmp.Or(report.Host, "localhost") {
		return Explanation{}, false
	}
	account, err := readAccount(ctx, func(ctx context.Context) (*http.Response, error) {
		return c.getPlain(ctx, page.JoinPath(waiting.Path))
	})
	// Where nodes are behind a firewall, the ResourceManager's web proxy still reaches the page.
	if proxy, badProxy := url.Parse(report.TrackingURL); err != nil && badProxy == nil && proxy.Host != "" {
		account, _ = readAccount(ctx, func(ctx context.Context) (*http.Response, error) {
			return pages.Do(ctx, web.Request{URL: *proxy.JoinPath(waiting.Path)})
		})
	}
	for _, reason := range account.Waiting {
		if cause, known := causeOfReason[reason.Cause]; known {
			return explanation(report, cause, reason.Sentence), true
		}
	}
	return Explanation{}, false
}

// readAccount returns an error only if get brings no reply. Any other page is an empty account.
func readAccount(ctx context.Context, get func(context.Context) (*http.Response, error)) (account waiting.Report, err error) {
	ctx, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	resp, err := get(ctx)
	if err != nil {
		return account, err
	}
	defer resp.Body.Close()
	_ = json.NewDecoder(io.LimitReader(resp.Body, maxAccountSize)).Decode(&account)
	return account, nil
}

// getPlain sends no identity and follows no redirect, as the server is the application's own.
func (c *Client) getPlain(ctx context.Context, page *url.URL) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return nil, err
	}
	return (&http.Transport{DialContext: c.options.Dial, DisableKeepAlives: true}).RoundTrip(req)
}

func describeFetching(fetching []yarn.ContainerReport) string {
	var names []string
	for _, container := range fetching[:min(maxNamed, len(fetching))] {
		names = append(names, fmt.Sprintf("%s on %s", container.ID, container.Node.Host))
	}
	if len(fetching) > maxNamed {
		names = append(names, "others")
	}
	return "Nodes are still fetching or unpacking the files of containers that are not running yet: " + strings.Join(names, ", ") + "."
}

// fetchingContainers returns those of the newest containers whose nodes say that they are fetching
// files. To the ResourceManager, such a container is running already.
func (c *Client) fetchingContainers(ctx context.Context, pages *web.Client, report yarn.ApplicationReport) []yarn.ContainerReport {
	if report.Usage.Containers == 0 || report.Usage.Containers > maxListed {
		return nil
	}
	containers, err := c.Containers(ctx, report.Attempt)
	if err != nil {
		return nil
	}
	slices.SortFunc(containers, func(a, b yarn.ContainerReport) int { return b.Created.Compare(a.Created) })
	containers = containers[:min(maxAsked, len(containers))]

	ctx, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	var fetching []yarn.ContainerReport
	answers := make([]bool, len(containers))
	var asking sync.WaitGroup
	for i, container := range containers {
		asking.Go(func() {
			answers[i], _ = nm.NewContainer(pages, c.conf, container.WebAddress, container.ID).Fetching(ctx)
		})
	}
	asking.Wait()
	for i, container := range containers {
		if answers[i] {
			fetching = append(fetching, container)
		}
	}
	return fetching
}
