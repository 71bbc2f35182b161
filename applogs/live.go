package applogs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/nm"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	parallelNodes = 16
	// finalTries is how often a node may fail when the call cannot wait for it to recover.
	finalTries = 3
	// maxRest is the longest that a failing node is left alone while the application runs.
	maxRest = 30 * time.Second
)

// nodeHealth says when a failing node is next to be tried, so that it does not slow every round.
type nodeHealth struct {
	rest time.Duration
	next time.Time
}

// survey is what a node said of a container.
type survey struct {
	*container
	exited bool
	// asked is false if there was no reason to list the files yet.
	asked bool
	files nm.Listing
	err   error
}

// readNodes delivers what is new in these containers' logs. Nodes are asked in
// parallel what they have, and the logs then come one at a time.
func (s *session) readNodes(ctx context.Context, containers []*container) error {
	var surveys []*survey
	byNode := map[string][]*survey{}
	for _, c := range containers {
		health := s.nodes[c.webAddress]
		switch {
		case c.webAddress == "" && !c.master:
			c.drained = true // Its master's list has its completion, but not its node.
		case c.webAddress != "" && (health == nil || s.ended() || s.snapshot || time.Now().After(health.next)):
			surveys = append(surveys, &survey{container: c})
			byNode[c.webAddress] = append(byNode[c.webAddress], surveys[len(surveys)-1])
		}
	}
	var group errgroup.Group
	group.SetLimit(parallelNodes)
	for _, ofNode := range byNode {
		group.Go(func() error {
			s.surveyNode(ctx, ofNode)
			return pace.ContextError(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	for _, found := range surveys {
		if s.unfinished != nil && s.unfinished.owner != found.container {
			continue
		}
		err := s.readContainer(ctx, found)
		if fatal := cmp.Or(s.aborted, pace.ContextError(ctx)); fatal != nil {
			return fatal
		}
		if err != nil {
			s.fail(found.container, err)
		} else if found.asked {
			delete(s.nodes, found.webAddress)
		}
	}
	return nil
}

// surveyNode writes only to its surveys, so that several can run at once.
func (s *session) surveyNode(ctx context.Context, surveys []*survey) {
	var dead *web.ConnectionError
	for _, found := range surveys {
		if dead != nil {
			found.err = dead
			continue
		}
		onNode := s.onNode(found.container)
		// The exit is checked first: only sizes seen after it are final.
		found.exited = found.container.exited
		if found.released && !found.exited && s.query.wantsContainer(found.container) {
			found.exited, found.err = onNode.Exited(ctx)
		}
		if found.err == nil && (found.master && !s.lacksOnlyEndOfList(found.container) || s.isDue(found)) {
			found.asked = true
			found.files, found.err = onNode.Files(ctx)
		}
		errors.As(found.err, &dead)
	}
}

func (s *session) onNode(c *container) nm.Container {
	return nm.NewContainer(s.web, s.conf, c.webAddress, c.id)
}

// isDue reports whether the container's logs are to be delivered in this round.
func (s *session) isDue(found *survey) bool {
	return s.query.wantsContainer(found.container) && (found.exited || s.snapshot || !s.keepsFilesWhole())
}

// lacksOnlyEndOfList reports whether c is a master that has ended, and the rest of its list is all
// that is wanted of it. That needs no listing, which takes a node as long as the read itself.
func (s *session) lacksOnlyEndOfList(c *container) bool {
	return c.released && c.list.usable() && c.list.offset > 0 && !s.query.wantsContainer(c)
}

func (s *session) readContainer(ctx context.Context, found *survey) error {
	c := found.container
	c.exited = found.exited
	// If a master's logs are not wanted, only its list matters, and that is final once its attempt has ended.
	final := c.exited || c.released && !s.query.wantsContainer(c)
	last := final || s.snapshot

	err, hasLogs := found.err, len(found.files.Local) > 0
	switch {
	case err != nil:
	case found.asked:
		err = s.readFiles(ctx, found, last)
	case s.lacksOnlyEndOfList(c):
		err = s.readOnInList(ctx, c, c.list.offset)
		c.list.exhausted, hasLogs = err == nil && c.list.usable(), true
	}
	if absent := errors.Is(err, nm.ErrAbsent); err != nil && !absent || !last {
		if absent {
			return nil // It has yet to start, or the application is ending. The next round will tell.
		}
		return err
	}

	c.drained, s.eventful = true, true
	if !final && (err == nil || !c.started) {
		c.giveUp(ReasonRunning, "it is still running")
		return nil
	}
	c.delivered = err == nil && hasLogs && len(c.uploaded) == 0 || !c.ran() && !c.master
	// A node deletes aggregated files one by one, so its listing may already lack some. Only
	// if the query names its files, and each was there, is nothing left to look for in the store.
	c.certain = c.delivered && len(s.query.Files) > 0 &&
		!slices.ContainsFunc(s.query.Files, func(name string) bool { return c.files[name] == nil })
	return nil
}

func (s *session) readFiles(ctx context.Context, found *survey, last bool) error {
	c := found.container
	local := found.files.Local
	// A node that uploads copies keeps the logs themselves until the application's end.
	found.files.Aggregated = slices.DeleteFunc(found.files.Aggregated, func(f nm.Uploaded) bool { return f.Copies })
	c.started = c.started || len(local) > 0 || len(found.files.Aggregated) > 0
	if slices.ContainsFunc(found.files.Aggregated, func(f nm.Uploaded) bool { return f.Name == containerlist.FileName }) && !c.released {
		c.list.cut, c.list.exhausted = true, false
	}
	if c.master && s.seeksContainers() && !c.list.cut {
		if err := s.fetchList(ctx, c, local); err != nil {
			return err
		}
		c.list.exhausted = c.list.usable() && (c.released || s.snapshot)
	}
	if !s.isDue(found) {
		return nil
	}
	s.noteUploads(c, found.files.Aggregated)
	for _, listed := range local {
		_, uploaded := c.uploaded[listed.Name]
		if uploaded && !s.ended() {
			c.withheld = listed.Name
		}
		if uploaded || !s.query.wantsFile(listed.Name) || s.unfinished != nil && s.unfinished.name != listed.Name {
			continue
		}
		f := s.file(c, listed.Name, listed.Size)
		if err := s.fetch(ctx, f, listed); err != nil {
			return err
		}
		if last {
			if err := s.finish(f); err != nil {
				return err
			}
		}
	}
	for name := range c.files {
		if _, uploaded := c.uploaded[name]; !uploaded && !slices.ContainsFunc(local, func(f nm.File) bool { return f.Name == name }) {
			return nm.ErrAbsent
		}
	}
	return nil
}

// noteUploads records which of a container's logs are to be read from the store.
func (s *session) noteUploads(c *container, uploads []nm.Uploaded) {
	c.withheld = ""
	for _, upload := range uploads {
		if !s.query.wantsFile(upload.Name) {
			continue
		}
		if c.uploaded == nil {
			c.uploaded = map[string]int64{}
		}
		s.newUploads = s.newUploads || upload.Size > c.uploaded[upload.Name]
		c.uploaded[upload.Name] = upload.Size
		s.file(c, upload.Name, upload.Size)
	}
}

func (s *session) fetchList(ctx context.Context, master *container, files []nm.File) error {
	i := slices.IndexFunc(files, func(f nm.File) bool { return f.Name == containerlist.FileName })
	switch offset := master.list.offset; {
	case offset > 0 && (i < 0 || files[i].Size < offset):
		return nm.ErrAbsent
	case i < 0 || files[i].Size == offset:
		return nil
	}
	return s.readOnInList(ctx, master, files[i].Size)
}

// readOnInList takes in what is new in a list that has at least this size.
func (s *session) readOnInList(ctx context.Context, master *container, size int64) error {
	content, err := s.onNode(master).Open(ctx, nm.File{Name: containerlist.FileName, Size: size}, master.list.offset)
	if err != nil {
		return err
	}
	defer content.Close()
	if content.Size < size {
		return nm.ErrAbsent
	}
	return s.readList(master, content.Start, content)
}

// fetch delivers what is new in one log.
//
// A node gives the size 0 for a file that is deleted while it looks. So a size that
// would be taken for an empty or a rewritten log counts only if it is seen twice.
func (s *session) fetch(ctx context.Context, f *logFile, listed nm.File) error {
	doubtful := listed.Size == 0 && f.owner.exited && s.aggregating()
	if s.deliver == nil || listed.Size == f.offset && !doubtful {
		return nil
	}
	from := f.offset
	if listed.Size < from {
		from = 0
	}
	content, err := s.onNode(f.owner).Open(ctx, listed, from)
	if err != nil {
		return err
	}
	defer content.Close()
	if content.Size < listed.Size {
		return nm.ErrAbsent
	}
	if content.Size < f.offset {
		f.owner.rewritten, f.offset, f.size = f.name, 0, content.Size
	}
	return s.copy(f, content.Start, content)
}

// fail notes that a container's node did not deliver. It gives up on the container if
// access was denied, or after finalTries when the call cannot wait any longer.
func (s *session) fail(c *container, err error) {
	if errors.Is(err, yarn.ErrAccessDenied) {
		c.giveUp(ReasonDenied, err.Error())
		return
	}
	if s.ended() || s.snapshot || c.released && len(s.query.Containers) > 0 {
		if c.failures++; c.failures >= finalTries {
			c.giveUp(ReasonUnreachable, err.Error())
		}
		return
	}
	health := s.nodes[c.webAddress]
	if health == nil {
		s.web.Logger().Warn("cannot read logs from a node; will try again", "container", c.id, "error", err)
		health = &nodeHealth{}
		s.nodes[c.webAddress] = health
	}
	if now := time.Now(); now.After(health.next) {
		health.rest = min(maxRest, 2*health.rest+100*time.Millisecond)
		health.next = now.Add(health.rest)
	}
}
