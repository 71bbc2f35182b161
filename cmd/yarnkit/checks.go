package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/kerberos"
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
	// vital is true if the later checks cannot run without this one.
	vital  bool
	remedy string
}

func (d *doctor) checks() []check {
	return []check{
		{"configuration", d.checkConfiguration, true,
			"Copy core-site.xml, hdfs-site.xml and yarn-site.xml from the cluster into a folder, and set HADOOP_CONF_DIR to it."},
		{"identity", d.checkIdentity, true,
			"Run kinit on a cluster with Kerberos. On any other, set HADOOP_USER_NAME."},
		{"ResourceManager", d.checkResourceManager, true,
			"Check that yarn.resourcemanager.address is its RPC address (port 8032 by default), and that this machine can reach it."},
		{"queue", d.checkQueue, false,
			"Choose a running leaf queue from 'yarnkit queues', or ask an administrator to add you to its acl_submit_applications."},
		{"staging", d.checkStaging, false,
			"Ask an administrator for a home folder, or choose another. On HDFS, this machine must reach the NameNodes' and DataNodes' web ports."},
		{"logs", d.checkLogs, false,
			"This machine must reach the web ports of the ResourceManager and the NodeManagers, and read yarn.nodemanager.remote-app-log-dir."},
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
	return fmt.Sprintf("ResourceManager at %s, files on %s", strings.Join(addresses, " or "), d.conf.Get("fs.defaultFS")), nil
}

func (d *doctor) checkIdentity(context.Context) (_ string, err error) {
	if d.credentials, err = auth.Load(d.conf); err != nil {
		return "", err
	}
	who := d.credentials.User()
	if login := d.credentials.RealUser(); login != "" {
		who += " through " + login
	}
	switch principal := d.credentials.Principal(); {
	case principal != "":
		return fmt.Sprintf("%s, with Kerberos as %s", who, principal), nil
	case kerberos.Enabled(d.conf):
		return who + ", with delegation tokens", nil
	}
	return who + ", without Kerberos", nil
}

func (d *doctor) checkResourceManager(ctx context.Context) (_ string, err error) {
	if d.rm, err = d.connectTo(d.conf, client.Options{Credentials: d.credentials}); err != nil {
		return "", err
	}
	metrics, err := d.rm.Metrics(ctx)
	if errors.Is(err, auth.ErrKerberos) || errors.Is(err, yarn.ErrAccessDenied) {
		return "", ailment{err, "Run kinit again, and check that hadoop.security.authentication and the principals match the cluster's."}
	}
	if err != nil {
		return "", err
	}
	detail := fmt.Sprintf("nodes: %d active, %d unhealthy, %d lost", metrics.Active, metrics.Unhealthy, metrics.Lost)
	if metrics.Active == 0 {
		return "", ailment{errors.New(detail), "Start a NodeManager. 'yarnkit nodes' says what is wrong with an unhealthy one."}
	}
	return detail, nil
}

func (d *doctor) checkQueue(ctx context.Context) (string, error) {
	root, err := d.rm.Queue(ctx, "root")
	if err != nil {
		return "", err
	}
	rights, err := d.rm.QueueRights(ctx)
	if err != nil {
		return "", err
	}
	var open []string
	var maySubmit func(q yarn.QueueReport, inherited bool)
	maySubmit = func(q yarn.QueueReport, inherited bool) {
		allowed := inherited || rights[q.Path].Submit || rights[q.Name].Submit
		if allowed && len(q.Children) == 0 && q.State == yarn.QueueRunning {
			open = append(open, q.Path)
		}
		for _, child := range q.Children {
			maySubmit(child, allowed)
		}
	}
	maySubmit(root, false)

	const most = 5
	choices := strings.Join(open[:min(most, len(open))], ", ")
	if len(open) > most {
		choices += fmt.Sprintf(" and %d more", len(open)-most)
	}
	chosen := slices.IndexFunc(open, func(path string) bool { return path == d.queue || strings.HasSuffix(path, "."+d.queue) })
	switch {
	case len(open) == 0:
		return "", fmt.Errorf("%s may submit to no running queue", d.credentials.User())
	case d.queue == "":
		return "you may submit to " + choices, nil
	case chosen < 0:
		return "", fmt.Errorf("%q is not among the queues that you may submit to: %s", d.queue, choices)
	}
	return "you may submit to " + open[chosen], nil
}

func (d *doctor) checkStaging(ctx context.Context) (string, error) {
	url, err := appsubmit.CheckStaging(ctx, d.rm)
	return url + " is writable", err
}

func (d *doctor) checkLogs(ctx context.Context) (string, error) {
	reader, err := applogs.New(d.rm, applogs.Options{})
	if err != nil {
		return "", err
	}
	defer reader.Close()
	aggregated, err := reader.Check(ctx)
	if aggregated == "" {
		return "the web services answer; aggregation is off, so logs stay on the nodes until they expire", err
	}
	return "the web services answer; logs are aggregated in " + aggregated, err
}
