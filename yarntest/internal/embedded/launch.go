package embedded

import (
	"context"
	"io/fs"
	"maps"
	"strconv"
	"syscall"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/executor"
)

// historyLimit is the number of ended containers whose ids and logs the nodes
// remember between them. A real node goes by age, which bounds nothing in virtual time.
const historyLimit = 10_000

// A launch is a node's record of a container that it has accepted.
type launch struct {
	containerIdentity
	node *node
	logs fs.FS
	stop context.CancelFunc
	// signals reach its processes.
	signals chan<- syscall.Signal

	killed   bool // the result is already decided
	ended    bool
	reported bool // the ResourceManager has heard of its end
	result   executor.Result
}

// run starts a container on a node.
func (c *Cluster) run(n *node, id containerIdentity, spec *protocol.ContainerLaunchContext, tokens []byte, extraEnv map[string]string) {
	env := map[string]string{
		"CONTAINER_ID": id.ID.String(),
		"NM_HOST":      n.id.Host,
		"NM_PORT":      strconv.Itoa(n.id.Port),
		"NM_HTTP_PORT": strconv.Itoa(n.web.port),
		"USER":         id.User,
		"LOGNAME":      id.User,
		"HOME":         "/home/",
	}
	maps.Copy(env, extraEnv)
	signals := make(chan syscall.Signal, signalsInFlight)
	run, logs := c.config.Executor.Prepare(executor.Job{
		ID: id.ID, Node: n.id, Master: c.masterOf(id.ID) != nil, Launch: spec, Tokens: tokens, Env: env, Signals: signals,
	})
	ctx, stop := context.WithCancel(context.Background())
	l := &launch{containerIdentity: id, node: n, logs: logs, stop: stop, signals: signals}
	c.launches[id.ID], n.launches[id.ID] = l, l
	c.reportStart(l)
	c.work.Go(func() {
		result := executor.Result{Exit: 1, Diagnostics: "The container's function ended its goroutine."}
		defer func() { c.ended(l, result) }()
		result = run(ctx)
	})
}

func (c *Cluster) ended(l *launch, result executor.Result) {
	c.mu.Lock()
	defer c.unlock()
	l.stop()
	l.stop, l.signals = nil, nil // the history need not keep these
	if l.killed {
		l.result.Diagnostics += result.Diagnostics
	} else {
		l.result = result
	}
	l.ended = true
	c.reportEnd(l)
}

// kill ends a container with the given status, whatever its process exits with.
func (l *launch) kill(exit int32, diagnostics string) {
	if !l.ended && !l.killed {
		l.killed, l.result = true, executor.Result{Exit: exit, Diagnostics: executor.Stamp(diagnostics + "\n")}
		l.stop()
	}
}

// forget moves an ended container to the history, where it is "recently stopped".
func (c *Cluster) forget(l *launch) {
	if l.node.launches[l.ID] == nil {
		return
	}
	delete(l.node.launches, l.ID)
	if len(c.history) < historyLimit {
		c.history = append(c.history, l.ID)
		return
	}
	delete(c.launches, c.history[c.oldest])
	c.history[c.oldest] = l.ID
	if c.oldest = (c.oldest + 1) % historyLimit; c.oldest == 0 {
		// A map whose keys keep changing grows although its length does not.
		c.launches = maps.Collect(maps.All(c.launches))
	}
}

// launchOn returns a node's record of a container, even a recently stopped one.
func (c *Cluster) launchOn(n *node, id yarn.ContainerID) *launch {
	if l := c.launches[id]; l != nil && l.node == n {
		return l
	}
	return nil
}

func (c *Cluster) status(l *launch) *protocol.ContainerStatus {
	status := completion(l.ID, l.result.Exit, l.result.Diagnostics)
	status.Capability, status.ContainerSubState = c.types.encode(l.Size), protocol.ContainerSubState_CSS_DONE.Enum()
	if !l.ended {
		status.State, status.ContainerSubState = protocol.ContainerState_C_RUNNING.Enum(), protocol.ContainerSubState_CSS_RUNNING.Enum()
		if !l.killed {
			status.ExitStatus = new(int32(executor.NoExit))
		}
	}
	return status
}
