package service

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

var (
	readinessDefaults = plan.Check{Timeout: time.Second, Interval: 2 * time.Second, Failures: 2}
	// With these and the default grace, an instance that hangs is gone within a minute.
	livenessDefaults = plan.Check{Timeout: 5 * time.Second, Interval: 5 * time.Second, Failures: 3}
)

// draftChecks fills in both checks. An interval other than zero replaces the default for readiness.
func (d *componentDraft) draftChecks(c Component, interval time.Duration) {
	liveness := c.Liveness.draft(d.at.in("liveness_check"), c.Ports, livenessDefaults)
	if c.Liveness.Type == CheckDefault {
		d.at.in("liveness_check").warn("the type DEFAULT checks nothing; use HTTP or PORT")
	}
	defaults := readinessDefaults
	defaults.Interval = cmp.Or(interval, defaults.Interval)
	at := d.at.in("readiness_check")
	readiness := c.Readiness.draft(at, c.Ports, defaults)
	switch {
	case readiness != nil:
	case liveness != nil:
		implied := *liveness
		implied.Interval, implied.Failures = defaults.Interval, defaults.Failures
		readiness = c.Readiness.timed(implied)
	case len(c.Ports) > 0:
		defaults.Port = c.Ports[0]
		readiness = c.Readiness.timed(defaults)
	case c.Readiness.hasTimes():
		at.warn("there is no port to check, so its times have no effect")
	}
	d.Process.Readiness, d.Process.Liveness = readiness, liveness
}

func (c Check) hasTimes() bool { return c.Timeout != 0 || c.Interval != 0 || c.Failures != 0 }

// timed returns p with the times that c sets.
func (c Check) timed(p plan.Check) *plan.Check {
	p.Timeout, p.Interval, p.Failures = c.Timeout.or(p.Timeout), c.Interval.or(p.Interval), cmp.Or(c.Failures, p.Failures)
	return &p
}

func (c Check) impliedType() CheckType {
	switch {
	case c.Type != "":
		return c.Type
	case c.Path != "" || c.Properties["url"] != "":
		return CheckHTTP
	case c.Port != "" || c.Properties["port"] != "" || c.hasTimes():
		return CheckPort
	}
	return CheckDefault
}

// draft returns nil if c does not say what to check.
func (c Check) draft(at place, ports []string, defaults plan.Check) *plan.Check {
	checkEnum(at.in("type"), c.Type, CheckHTTP, CheckPort, CheckDefault)
	at.in("timeout").checkPositive(c.Timeout)
	at.in("interval").checkPositive(c.Interval)
	at.in("failures").checkRange(int64(c.Failures), math.MaxInt32)
	properties := at.in("properties")
	if ms := numberProperty(properties, c.Properties, "timeout", math.MaxInt32); ms > 0 {
		defaults.Timeout = time.Duration(ms) * time.Millisecond
	}
	if c.Port != "" && c.Properties["port"] != "" || c.Timeout != 0 && c.Properties["timeout"] != "" {
		properties.fail("give port and timeout either here or in the check itself, not in both")
	}
	p := c.timed(defaults)
	switch c.impliedType() {
	case CheckHTTP:
		properties.warnOfOthers(c.Properties, "url", "port", "timeout", "min.success", "max.success")
		c.draftRequest(at, ports, p)
	case CheckPort:
		properties.warnOfOthers(c.Properties, "port", "timeout")
		if c.Path != "" {
			at.in("path").fail("only a check of type HTTP has a path")
		}
		p.Port = c.port(at, ports)
	case CheckDefault:
		properties.warnOfOthers(c.Properties)
		if c.Port != "" || c.Path != "" {
			at.in("type").fail("a check with a port or a path must be of type HTTP or PORT")
		}
		return nil
	}
	return p
}

func (c Check) draftRequest(at place, ports []string, p *plan.Check) {
	properties := at.in("properties")
	p.MinStatus = cmp.Or(numberProperty(properties, c.Properties, "min.success", 999), 200)
	p.MaxStatus = cmp.Or(numberProperty(properties, c.Properties, "max.success", 999), 299)
	if p.MinStatus > p.MaxStatus {
		properties.fail("no status is between min.success (%d) and max.success (%d)", p.MinStatus, p.MaxStatus)
	}
	// No message quotes the URL or the path, which may hold a token.
	if p.URL = c.Properties["url"]; p.URL == "" {
		p.Port, p.Path = c.port(at, ports), cmp.Or(c.Path, "/")
		if _, err := url.ParseRequestURI(p.Path); err != nil || p.Path[0] != '/' {
			at.in("path").fail("want the path of a URL, such as /health")
		}
		return
	}
	example := strings.ReplaceAll(p.URL, "${THIS_HOST}", "host")
	switch u, err := url.Parse(example); {
	case c.Port != "" || c.Path != "" || c.Properties["port"] != "":
		properties.in("url").fail("give either a url, or a port and a path")
	case strings.Contains(example, "${") || strings.Contains(example, "$PORT_"):
		properties.in("url").fail("its only placeholder is ${THIS_HOST}; for a named port, give port and path instead")
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		properties.in("url").fail("want a URL such as http://${THIS_HOST}:8080/health")
	}
}

// port returns the name or the number of the port to check.
func (c Check) port(at place, ports []string) string {
	port, portAt := c.Port, at.in("port")
	if fromHadoop := c.Properties["port"]; fromHadoop != "" {
		port, portAt = strings.TrimSpace(fromHadoop), at.in("properties.port")
	}
	switch number, err := strconv.Atoi(port); {
	case port == "" && len(ports) > 0:
		return ports[0]
	case port == "":
		portAt.fail("this field is required, as the component has no ports")
	case err == nil && (number < 1 || number > math.MaxUint16):
		portAt.fail("%d is not between 1 and %d", number, math.MaxUint16)
	case err == nil:
		return strconv.Itoa(number)
	case !slices.Contains(ports, port):
		portAt.fail("%.80q is neither a number nor one of the component's ports%s", port, text.DidYouMean(fmt.Sprintf("%.80s", port), ports))
	}
	return port
}

func hasFixedPort(c *plan.Check) bool { return c != nil && !portNamePattern.MatchString(c.Port) }
