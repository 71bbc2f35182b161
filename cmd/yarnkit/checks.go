package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/timeline"
	"github.com/yarnkit/yarnkit/internal/web/trust"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// doctor holds what each check leaves for the next.
type doctor struct {
	*cli
	queue string

	conf        *yarnconf.Config
	credentials *auth.Credentials
	rm          *client.Client
}

type check struct {
	name string
	run  func(context.Context) (detail string, err error)
	// applies, if not nil, leaves the check out on clusters that do not have its subject.
	applies func() bool
	// extraTime is added to checkTimeout.
	extraTime time.Duration
	// vital is true if the later checks cannot run without this one.
	vital  bool
	remedy string
}

func (d *doctor) checks() []check {
	return []check{
		{name: "configuration", run: d.checkConfiguration, vital: true,
			remedy: "Copy core-site.xml, hdfs-site.xml and yarn-site.xml from the cluster into a folder, and set HADOOP_CONF_DIR to it."},
		{name: "identity", run: d.checkIdentity, vital: true,
			remedy: "Run kinit on a cluster with Kerberos. On any other, set HADOOP_USER_NAME."},
		{name: "HTTPS", run: d.checkHTTPS, applies: d.usesHTTPS,
			remedy: "Copy the cluster's trust store to where ssl-client.xml says, or set " + trust.KeyCAFile + " to its authority's PEM file."},
		{name: "ResourceManager", run: d.checkResourceManager, vital: true,
			remedy: "Check that yarn.resourcemanager.address is its RPC address (port 8032 by default), and that this machine can reach it."},
		{name: "queue", run: d.checkQueue,
			remedy: "Choose a running leaf queue from 'yarnkit queues', or ask an administrator to add you to its acl_submit_applications."},
		// Behind a firewall, the HDFS client waits for several DataNodes before it turns to WebHDFS.
		{name: "staging", run: d.checkStaging, extraTime: 30 * time.Second,
			remedy: "Set yarnkit.staging-dir to a folder that you can write to and the nodes can read, such as an hdfs:// URL."},
		{name: "logs", run: d.checkLogs,
			remedy: "To read logs, this machine must reach the web ports of the ResourceManager and the NodeManagers, " +
				"and either read yarn.nodemanager.remote-app-log-dir or reach a history server."},
		{name: "history", run: d.checkHistory, applies: d.hasHistory,
			remedy: "To find applications that the ResourceManager has forgotten, this machine must reach yarn.timeline-service.webapp.address."},
	}
}

func (d *doctor) checkConfiguration(context.Context) (_ string, err error) {
	if d.conf, err = d.config(); err != nil {
		return "", err
	}
	managers, err := d.conf.ResourceManagers(yarnconf.ServiceClient)
	if err != nil {
		return "", err
	}
	var addresses []string
	for _, manager := range managers {
		addresses = append(addresses, manager.Address)
	}
	daemon := "ResourceManager"
	if d.conf.Bool("yarn.federation.enabled", false) {
		daemon = "Router or ResourceManager of a federation"
	}
	return fmt.Sprintf("%s at %s, files on %s", daemon, strings.Join(addresses, " or "), d.conf.Get("fs.defaultFS")), nil
}

func (d *doctor) checkIdentity(context.Context) (_ string, err error) {
	if d.credentials, err = auth.Load(d.conf); err != nil {
		return "", err
	}
	who := d.credentials.User()
	if login := d.credentials.RealUser(); login != "" {
		who += " through " + login
	}
	switch login := kerberos.LoginOf(d.credentials); {
	case login != nil:
		who += fmt.Sprintf(", with Kerberos as %s from %s", login.Principal(), login.Source())
	case kerberos.Enabled(d.conf):
		who += ", with delegation tokens"
	default:
		who += ", without Kerberos"
	}
	if doubts := d.credentials.Warnings(); len(doubts) > 0 {
		return "", warning{fmt.Errorf("%s; but %s", who, strings.Join(doubts, ", and ")),
			"If a later check fails, mend this first. The cluster's own core-site.xml has its rules for names."}
	}
	return who, nil
}

func (d *doctor) usesHTTPS() bool {
	policies := strings.ToUpper(d.conf.Get("yarn.http.policy") + d.conf.Get("dfs.http.policy"))
	return strings.Contains(policies, "HTTPS") || d.conf.Get(trust.KeyCAFile) != ""
}

// checkHTTPS only reads the authorities. The checks that call a web port try them.
func (d *doctor) checkHTTPS(context.Context) (string, error) {
	policy, err := trust.New(d.conf, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	trusted := policy.Authorities()
	detail := "trusting the certificate authorities of " + trusted.Source
	if trusted.Unusable != nil {
		return "", warning{error: fmt.Errorf("%s, because: %w", detail, trusted.Unusable)}
	}
	return detail, nil
}

func (d *doctor) checkResourceManager(ctx context.Context) (_ string, err error) {
	if d.rm, err = d.connectTo(d.conf, client.Options{Credentials: d.credentials}); err != nil {
		return "", err
	}
	metrics, err := d.rm.Metrics(ctx)
	switch {
	case errors.Is(err, auth.ErrKerberos) || errors.Is(err, yarn.ErrAccessDenied):
		return "", ailment{err, "Run kinit again, and check that hadoop.security.authentication and the principals match the cluster's."}
	case errors.Is(err, rpc.ErrUnmapped):
		return "", ailment{err, "Log in as a principal of the cluster's own realm, or ask an administrator to add a rule for yours."}
	case err != nil:
		return "", err
	}
	detail := fmt.Sprintf("nodes: %d active, %d unhealthy, %d lost", metrics.Active, metrics.Unhealthy, metrics.Lost)
	if metrics.Active == 0 {
		return "", ailment{errors.New(detail), "Start a NodeManager. 'yarnkit nodes' says what is wrong with an unhealthy one."}
	}
	return detail, nil
}

func (d *doctor) checkStaging(ctx context.Context) (string, error) {
	if d.conf.Get("yarnkit.staging-dir") == "none" {
		return "turned off, so only applications without files can be submitted", nil
	}
	url, err := appsubmit.CheckStaging(ctx, d.rm)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", ailment{err, "Ask an administrator for a home folder, or set yarnkit.staging-dir to another."}
	case errors.Is(err, yarn.ErrUnreachable):
		return "", ailment{err, "This machine must reach the file system: on HDFS, the NameNodes and the DataNodes."}
	case err != nil:
		return "", err
	}
	way, err := d.hdfsWay(ctx, url)
	if err != nil {
		return "", warning{error: fmt.Errorf("%s is writable, but then: %w", url, err)}
	}
	return url + " is writable" + way, nil
}

// hdfsWay says how url is reached, if it is on HDFS.
func (d *doctor) hdfsWay(ctx context.Context, url string) (string, error) {
	fsys, _, err := hadoopfs.Open(d.rm.Config(), url, hadoopfs.Options{Credentials: d.credentials})
	if err != nil {
		return "", err
	}
	defer fsys.Close()
	transport, err := hadoopfs.HDFSTransport(ctx, fsys)
	return map[string]string{
		"native":  ", through HDFS's own protocol",
		"webhdfs": ", through WebHDFS, which is slower than HDFS's own protocol (see yarnkit.hdfs.transport)",
	}[transport], err
}

// checkLogs never fails, as an application runs whether or not its logs can be read.
func (d *doctor) checkLogs(ctx context.Context) (string, error) {
	reader, err := applogs.New(d.rm, applogs.Options{})
	if err != nil {
		return "", warning{error: err}
	}
	defer reader.Close()
	switch aggregated, err := reader.Check(ctx); {
	case err != nil:
		return "", warning{error: err}
	case aggregated == "":
		return "the web services answer; aggregation is off, so logs stay on the nodes until they expire", nil
	case strings.HasPrefix(aggregated, "http"):
		return "the web services answer; aggregated logs are read through the history server at " + aggregated, nil
	default:
		return fmt.Sprintf("the web services answer; logs are aggregated as %s in %s",
			append(d.conf.Strings("yarn.log-aggregation.file-formats"), "TFile")[0], aggregated), nil
	}
}

func (d *doctor) hasHistory() bool {
	address, err := d.conf.TimelineServer()
	return address != "" || err != nil
}

// checkHistory asks the Timeline Server for an application that no cluster has had.
func (d *doctor) checkHistory(ctx context.Context) (string, error) {
	pages, err := d.webClient()
	if err != nil {
		return "", warning{error: err}
	}
	defer pages.Close()
	server := timeline.New(d.conf, pages)
	_, err = server.Recall(ctx, yarn.ApplicationID{Cluster: 1, Seq: 1}, yarn.ErrApplicationNotFound)
	if !errors.Is(err, yarn.ErrApplicationNotFound) {
		return "", warning{error: cmp.Or(errors.Unwrap(err), err)}
	}
	url, err := server.URL()
	return "the Timeline Server answers at " + url.Host, err
}

func (d *doctor) webClient() (*web.Client, error) {
	return web.New(d.conf, caller.Options(d.rm.Options()))
}
