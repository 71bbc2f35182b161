package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/yarn"
)

// queueMap is what a plain user can learn of how the scheduler places applications.
// It lacks the queue mappings and placement rules, which only administrators can read.
type queueMap struct {
	queues map[string]queueFacts // by path
	// capacity is true under the Capacity Scheduler, which takes a queue's name as it is given.
	capacity bool
	// kindsKnown is false under the Fair Scheduler, through a Router, before Hadoop 3.4,
	// and if the web service is out of reach.
	kindsKnown bool
	// aclsOn is true if the site files say that the cluster enforces queue ACLs.
	aclsOn bool
}

type queueFacts struct {
	rm.QueueKind
	name             string
	running, allowed bool
}

func (d *doctor) checkQueue(ctx context.Context) (string, error) {
	m, err := d.mapQueues(ctx)
	if err != nil {
		return "", cannotTell("%v", err)
	}
	if d.queue == "" {
		return m.judgeAny()
	}
	// Releases and schedulers differ in the spellings that they know, so the scheduler decides.
	switch _, err := d.rm.Queue(ctx, d.queue); {
	case errors.Is(err, yarn.ErrQueueNotFound):
		return m.judgeNew(d.queue)
	case err != nil:
		return "", cannotTell("%v", err)
	}
	return m.judgeExisting(m.pathOf(d.queue))
}

func (d *doctor) mapQueues(ctx context.Context) (queueMap, error) {
	root, err := d.rm.Queue(ctx, client.RootQueue)
	if err != nil {
		return queueMap{}, err
	}
	rights, err := d.rm.QueueRights(ctx)
	if err != nil {
		return queueMap{}, err
	}
	kinds := d.queueKinds(ctx)
	m := queueMap{
		queues: map[string]queueFacts{}, capacity: len(root.Shares) > 0 || len(kinds) > 0,
		kindsKnown: len(kinds) > 0, aclsOn: d.conf.Bool("yarn.acl.enable", false),
	}
	for q := range root.All() { // each before its children
		own, listed := rights[q.Path]
		if !listed {
			own = rights[q.Name]
		}
		facts := queueFacts{kinds[q.Path], q.Name, q.State == yarn.QueueRunning, own.Submit || own.Administer || m.queues[parentOf(q.Path)].allowed}
		facts.Parent = facts.Parent || len(q.Children) > 0
		m.queues[q.Path] = facts
	}
	return m, nil
}

// queueKinds returns nothing if the web service fails, which the check of logs reports.
func (d *doctor) queueKinds(ctx context.Context) map[string]rm.QueueKind {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout-5*time.Second)
	defer cancel()
	pages, err := d.webClient()
	if err != nil {
		return nil
	}
	defer pages.Close()
	kinds, _ := rm.New(d.conf, pages).QueueKinds(ctx)
	return kinds
}

func parentOf(path string) string { return path[:max(0, strings.LastIndexByte(path, '.'))] }

// pathOf returns the path of a queue that the scheduler knows by name.
func (m queueMap) pathOf(name string) string {
	for _, path := range []string{name, client.RootQueue + "." + name} {
		if _, exists := m.queues[path]; exists {
			return path
		}
	}
	return append(m.paths(func(q queueFacts) bool { return q.name == name }), name)[0]
}

func (m queueMap) paths(wanted func(queueFacts) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.queues)), func(path string) bool { return !wanted(m.queues[path]) })
}

// choices lists the queues that surely take the user's applications.
func (m queueMap) choices() string {
	open := slices.DeleteFunc(m.paths(func(q queueFacts) bool { return q.running && q.allowed && !q.Parent }),
		func(path string) bool { return m.queues[parentOf(path)].CreatesMapped })
	for _, parent := range m.paths(func(q queueFacts) bool { return q.running && q.allowed && q.CreatesNamed && !q.Dynamic }) {
		open = append(open, "new queues under "+parent)
	}
	const most = 5
	if len(open) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(open[:most], ", "), len(open)-most)
	}
	return strings.Join(open, ", ")
}

func (m queueMap) judgeAny() (string, error) {
	if choices := m.choices(); choices != "" {
		return "you may submit to " + choices, nil
	}
	const none = "no running queue is open to you by name"
	if !m.kindsKnown || len(m.paths(func(q queueFacts) bool { return q.CreatesNamed || q.CreatesMapped })) > 0 {
		return "", cannotTell("%s, but the scheduler's rules may make one for you", none)
	}
	if len(m.paths(func(q queueFacts) bool { return q.running && !q.Parent })) > 0 {
		return "", m.denied(none)
	}
	return "", errors.New("no queue is running")
}

func (m queueMap) judgeExisting(path string) (string, error) {
	switch q := m.queues[path]; {
	case q.Parent && !m.capacity:
		return "", cannotTell("%s is a parent queue, so the scheduler's placement rules decide", path)
	case q.Parent:
		return "", m.refused("%s is a parent queue, which takes no applications", path)
	case !q.running:
		return "", m.refused("%s is not running", path)
	case m.queues[parentOf(path)].CreatesMapped:
		return "", cannotTell("%s takes only the users whom a queue mapping puts there", path)
	case !q.allowed:
		return "", m.denied("the ACLs of " + path + " do not name you")
	}
	return "you may submit to " + path, nil
}

// defaultDepth is how many levels of queues the Capacity Scheduler makes on demand, unless told otherwise.
const defaultDepth = 2

// judgeNew judges a name that the scheduler does not know.
func (m queueMap) judgeNew(name string) (string, error) {
	if alike := m.paths(func(q queueFacts) bool { return q.name == name }); len(alike) > 1 && m.capacity {
		return "", fmt.Errorf("%q could be any of %s: give the full path", name, strings.Join(alike, ", "))
	}
	// To a queue mapping, "default" means that no queue was named.
	if !m.capacity || name == "default" || !m.kindsKnown && parentOf(name) != "" {
		return "", cannotTell("there is no queue %q, so the scheduler's placement rules decide", name)
	}
	ancestor, depth := parentOf(name), 1
	for ; ancestor != "" && (m.queues[ancestor].name == "" || m.queues[ancestor].Dynamic && m.queues[ancestor].Parent); depth++ {
		ancestor = parentOf(ancestor)
	}
	switch parent := m.queues[ancestor]; {
	case parent.CreatesMapped && depth == 1:
		return "", cannotTell("%s is made only for the users whom a queue mapping puts there", name)
	case !parent.CreatesNamed || slices.Contains(strings.Split(name, "."), ""):
		return "", m.refused("%q is no queue, nor the full path of one that is made on demand", name)
	case !parent.running:
		return "", m.refused("%s is not running", ancestor)
	case depth > defaultDepth:
		return "", cannotTell("%s is %d levels below %s, and its maximum-queue-depth is %d by default", name, depth, ancestor, defaultDepth)
	case !parent.allowed:
		return "", cannotTell("the ACLs of %s do not name you, but its template for new queues may", ancestor)
	}
	return fmt.Sprintf("a submission makes %s under %s", name, ancestor), nil
}

func (m queueMap) refused(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if choices := m.choices(); choices != "" {
		return fmt.Errorf("%w; you may submit to %s", err, choices)
	}
	return err
}

// denied allows for the scheduler reporting its ACLs even where it does not enforce them.
func (m queueMap) denied(reason string) error {
	if !m.aclsOn {
		return cannotTell("%s, which matters only if the cluster sets yarn.acl.enable", reason)
	}
	return m.refused("%s", reason)
}

func cannotTell(format string, args ...any) error {
	return warning{fmt.Errorf("cannot tell: "+format, args...), "A submission will show whether the scheduler takes it."}
}
