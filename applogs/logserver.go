package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web/nm"
	"github.com/yarnkit/yarnkit/internal/web/timeline"
	"github.com/yarnkit/yarnkit/yarn"
)

const keyLogServer = "yarn.log.server.web-service.url"

// logServer returns the history server that can read the log store for us: the one that
// nodes redirect to, or else the Timeline Server. It returns nil if there is neither.
func (r *Reader) logServer() (*nm.LogServer, error) {
	root, err := r.timeline.URL()
	if configured := strings.TrimRight(strings.TrimSpace(r.conf.Get(keyLogServer)), "/"); configured != "" {
		if !strings.Contains(configured, "://") {
			configured = root.Scheme + "://" + configured
		}
		parsed, err := url.Parse(configured)
		if err != nil || parsed.Host == "" {
			return nil, fmt.Errorf("%s is not a URL", keyLogServer)
		}
		return &nm.LogServer{Web: r.web, URL: url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}}, nil
	}
	if errors.Is(err, timeline.ErrDisabled) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &nm.LogServer{Web: r.web, URL: root}, nil
}

// readLogServer fetches what is lacking through the history server, and reports whether
// that leaves nothing to get from the store. The server lists no containers, so it is
// asked for each that is known from elsewhere.
func (s *session) readLogServer(ctx context.Context) (mended bool, err error) {
	server, err := s.logServer()
	if server == nil {
		if err != nil {
			s.addGap(ReasonUnreachable, "the history server cannot be asked: %v", err)
		}
		return false, nil
	}
	if s.mayHaveMissedContainers() && s.ended() {
		s.discoverInHistory(ctx)
	}
	var guessed []*container
	for _, id := range s.query.Containers {
		if s.containers[id] == nil && !s.pass.interim {
			guessed = append(guessed, s.container(id))
		}
	}
	answered, err := s.askLogServer(ctx, server)
	for _, c := range guessed {
		if !c.ran() {
			delete(s.containers, c.id)
		}
	}
	if fatal := cmp.Or(s.aborted, pace.ContextError(ctx)); fatal != nil {
		return false, fatal
	}
	if err != nil {
		s.addGap(reasonFor(err), "reading through the history server: %v", err)
	}
	return answered && err == nil && !s.lacksLogs(), nil
}

// askLogServer stops at the first failure that would only repeat for other containers.
func (s *session) askLogServer(ctx context.Context, server *nm.LogServer) (answered bool, _ error) {
	asked := map[*container]bool{}
	ask := func(c *container) error {
		needsList := c.master && s.seeksContainers() && !c.list.exhausted && s.ended()
		needsLogs := s.query.wantsContainer(c) && !c.certain && (len(c.uploaded) > 0 || !s.pass.interim && !c.takenEarly())
		if asked[c] || !needsList && !needsLogs {
			return nil
		}
		asked[c] = true
		err := s.readServedContainer(ctx, server, c, needsList)
		answered = answered || err == nil
		if f := s.unfinished; f != nil && s.aborted == nil {
			err = cmp.Or(s.finish(f), err)
		}
		switch {
		case s.pass.interim, s.aborted != nil, ctx.Err() != nil, errors.Is(err, yarn.ErrUnreachable), errors.Is(err, yarn.ErrAccessDenied):
			return err
		case errors.Is(err, nm.ErrAbsent):
			if !c.delivered && (c.ran() || c.master || c.killed()) {
				c.giveUp(ReasonMissing, "its logs are not on its node, and the history server found no aggregated copy that it can read")
			}
		case err != nil:
			c.giveUp(ReasonUnreachable, "reading through the history server: "+err.Error())
		}
		return nil
	}

	// A file that was broken off must be ended before another starts.
	if f := s.unfinished; f != nil {
		if err := ask(f.owner); err != nil {
			return answered, err
		}
	}
	// The masters come first because their lists name the workers.
	for _, masters := range []bool{true, false} {
		for _, c := range s.sorted() {
			if c.master != masters {
				continue
			}
			if err := ask(c); err != nil {
				return answered, err
			}
		}
	}
	return answered, nil
}

func (s *session) readServedContainer(ctx context.Context, server *nm.LogServer, c *container, needsList bool) error {
	listing, err := server.Files(ctx, c.id)
	if err != nil {
		return err
	}
	if len(listing.Aggregated) == 0 {
		return nm.ErrAbsent
	}
	c.started, c.node = true, cmp.Or(c.node, listing.Node)
	files := listing.Aggregated
	if f := s.unfinished; f != nil {
		if i := slices.IndexFunc(files, func(file nm.Uploaded) bool { return file.Name == f.name }); i >= 0 {
			files[0], files[i] = files[i], files[0]
		} else if err := s.finish(f); err != nil {
			return err
		}
	}
	for _, file := range files {
		if s.wantsUpload(c, file.Name) {
			if err := s.readServedFile(ctx, server, c, file); err != nil {
				return err
			}
		}
		if needsList && file.Name == containerlist.FileName {
			if err := s.readServedList(ctx, server, c, file); err != nil {
				return err
			}
		}
	}
	s.noteAggregatedCopy(c)
	c.certain = c.certain || c.delivered && s.ended()
	return nil
}

func (s *session) readServedFile(ctx context.Context, server *nm.LogServer, c *container, file nm.Uploaded) error {
	s.pass.rolling = s.pass.rolling || len(file.Pieces) > 1
	if file.Copies && len(file.Pieces) > 1 {
		c.copiesSkipped = file.Name
	}
	f := s.file(c, file.Name, file.Size)
	if f.offset < file.Size {
		content, err := server.Open(ctx, c.id, file, f.offset)
		if err != nil {
			return err
		}
		defer content.Close()
		if err := s.copy(f, content.Start, content); err != nil {
			return err
		}
	}
	return s.finish(f)
}

func (s *session) readServedList(ctx context.Context, server *nm.LogServer, master *container, file nm.Uploaded) error {
	content, err := server.Open(ctx, master.id, file, 0)
	if err != nil {
		return err
	}
	defer content.Close()
	return s.readAggregatedList(master, content.Size, content)
}
