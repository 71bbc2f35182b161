package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// suspectTime is about how long a NameNode goes on handing out a DataNode that has died.
	suspectTime = 10 * time.Minute
	// dataNodeWait is how long a transfer goes on trying once every DataNode has failed it.
	dataNodeWait = 15 * time.Second
	// portsChecked is how many DataNodes must all refuse before their ports are taken to be closed.
	portsChecked = 3
)

func uuid(node *pb.DatanodeInfo) string { return node.GetId().GetDatanodeUuid() }

// suspects are the DataNodes that lately gave a client no answer. Reads try them
// last, and writes use them only if there is no other.
type suspects struct {
	mu    sync.Mutex
	nodes map[string]suspect // by uuid
}

type suspect struct {
	node  *pb.DatanodeInfo
	since time.Time
}

func (s *suspects) add(node *pb.DatanodeInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.nodes == nil {
		s.nodes = map[string]suspect{}
	}
	s.nodes[uuid(node)] = suspect{node, time.Now()}
}

func (s *suspects) clear(nodes ...*pb.DatanodeInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, node := range nodes {
		delete(s.nodes, uuid(node))
	}
}

func (s *suspects) list() (nodes []*pb.DatanodeInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.nodes, func(_ string, entry suspect) bool { return time.Since(entry.since) > suspectTime })
	for _, entry := range s.nodes {
		nodes = append(nodes, entry.node)
	}
	return nodes
}

func includes(nodes []*pb.DatanodeInfo, node *pb.DatanodeInfo) bool {
	return slices.ContainsFunc(nodes, func(other *pb.DatanodeInfo) bool { return uuid(other) == uuid(node) })
}

// setbacks are the failures of DataNodes since a read or write last moved forward. The
// transfer tries each node once in a round, and pauses between rounds until its time is up.
type setbacks struct {
	client *client
	name   string            // of the file
	round  []*datanode.Error // the failures of this round
	pauses *backoff.ExponentialBackOff
}

// forget is called when the transfer has moved forward.
func (s *setbacks) forget() { s.round, s.pauses = nil, nil }

// add notes err and returns nil if it is the failure of one DataNode. It returns any other error.
func (s *setbacks) add(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*datanode.Error](err)
	if !ok {
		return err
	}
	if errors.Is(failure, yarn.ErrUnreachable) {
		s.client.suspects.add(failure.Node)
	}
	s.round = append(s.round, failure)
	if s.client.dataNodes.HasConnected() || s.client.transport != transportAuto {
		s.client.logger.WarnContext(ctx, "a DataNode failed; retrying", "file", s.client.url(s.name), "error", failure)
	}
	if len(s.round) == portsChecked {
		return s.checkPorts(ctx)
	}
	return nil
}

// nodes returns the nodes that have failed in this round.
func (s *setbacks) nodes() (nodes []*pb.DatanodeInfo) {
	for _, failure := range s.round {
		nodes = append(nodes, failure.Node)
	}
	return nodes
}

// untried returns the replicas that have not failed in this round, the likeliest first.
func (s *setbacks) untried(block *pb.LocatedBlock) []*pb.DatanodeInfo {
	var trusted, doubted []*pb.DatanodeInfo
	failed, suspects := s.nodes(), s.client.suspects.list()
	for _, node := range block.GetLocs() {
		switch {
		case includes(failed, node):
		case includes(suspects, node):
			doubted = append(doubted, node)
		default:
			trusted = append(trusted, node)
		}
	}
	return append(trusted, doubted...)
}

// nextRound pauses, or returns the error with which the transfer ends. If no
// node was tried in this round, that error says noNodes.
func (s *setbacks) nextRound(ctx context.Context, noNodes string) error {
	if err := s.checkPorts(ctx); err != nil {
		return err
	}
	verdict, again := s.verdict(noNodes), s.pauses != nil
	if !again {
		s.pauses = backoff.NewExponentialBackOff(backoff.WithInitialInterval(100*time.Millisecond), backoff.WithMultiplier(2),
			backoff.WithMaxInterval(2*time.Second), backoff.WithMaxElapsedTime(max(min(dataNodeWait, s.client.maxWait), 1)))
	}
	pause := s.pauses.NextBackOff()
	// A refusal gets one more round, with new tokens and locations. Only an outage is waited for.
	if again && (pause == backoff.Stop || !errors.Is(verdict, yarn.ErrUnreachable)) {
		return verdict
	}
	s.round = nil
	return pace.Sleep(ctx, max(pause, 0))
}

func (s *setbacks) verdict(noNodes string) error {
	var texts []string
	var causes []error
	for _, failure := range s.round {
		texts, causes = append(texts, failure.Error()), append(causes, failure)
	}
	if len(causes) == 0 {
		causes = []error{yarn.ErrUnreachable}
	}
	return &refusal{cmp.Or(strings.Join(texts, "; "), noNodes), causes}
}

// checkPorts returns [errNoDataPort] if DataNodes are alive, and yet none has ever accepted a connection.
func (s *setbacks) checkPorts(ctx context.Context) error {
	nodes := s.client.dataNodes
	if s.client.transport != transportAuto || nodes.HasConnected() || s.pauses != nil {
		return nil
	}
	for _, failure := range s.round[:min(len(s.round), portsChecked)] {
		if nodes.WebPortIsOpen(ctx, failure.Node) {
			return fmt.Errorf("%w: %w", errNoDataPort, failure)
		}
	}
	return nil
}
