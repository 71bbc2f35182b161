package applogs

import (
	"cmp"
	"context"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/internal/web/timeline"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const defaultPatience = 2 * time.Minute

// Options configures a [Reader]. The zero value works.
type Options struct {
	// FileSystem holds the aggregated logs. Nil means the one that
	// yarn.nodemanager.remote-app-log-dir names. The Reader does not close it.
	FileSystem hadoopfs.FS
	// Patience is how long after an application's end a call waits for its processes
	// to exit and its logs to be aggregated. Zero means two minutes.
	Patience time.Duration
}

// resourceManager is what a Reader needs of a [client.Client].
type resourceManager interface {
	Application(context.Context, yarn.ApplicationID) (yarn.ApplicationReport, error)
	Attempts(context.Context, yarn.ApplicationID) ([]yarn.AttemptReport, error)
	Containers(context.Context, yarn.AttemptID) ([]yarn.ContainerReport, error)
	Nodes(context.Context, ...yarn.NodeState) ([]yarn.NodeReport, error)
}

// Reader reads applications' logs. It is safe for concurrent use.
type Reader struct {
	conf       *yarnconf.Config
	rm         resourceManager
	rmWeb      *rm.Client
	timeline   *timeline.Client
	web        *web.Client
	formats    []format
	fsOptions  hadoopfs.Options
	fileSystem hadoopfs.FS
	patience   time.Duration
}

// New returns a Reader that has rm's configuration, identity, logger and dialer. It
// does no network I/O.
func New(rm *client.Client, options Options) (*Reader, error) {
	if rm == nil {
		return nil, caller.ErrNoClient
	}
	return newReader(rm.Config(), rm, caller.Options(rm.Options()), options)
}

func newReader(conf *yarnconf.Config, manager resourceManager, shared caller.Options, options Options) (*Reader, error) {
	pages, err := web.New(conf, shared)
	if err != nil {
		return nil, err
	}
	return &Reader{
		conf:       conf,
		rm:         manager,
		rmWeb:      rm.New(conf, pages),
		timeline:   timeline.New(conf, pages),
		web:        pages,
		formats:    configuredFormats(conf),
		fsOptions:  shared.ForStorage(),
		fileSystem: options.FileSystem,
		patience:   cmp.Or(options.Patience, defaultPatience),
	}, nil
}

// Close releases the Reader's connections. It leaves the client open.
func (r *Reader) Close() error {
	r.web.Close()
	return nil
}

// List finds the logs that Read would deliver, without delivering them.
func (r *Reader) List(ctx context.Context, app yarn.ApplicationID, q Query) (Result, error) {
	return r.newSession(app, q, nil).run(ctx)
}

// Read calls deliver with what the chosen logs hold now. The chunks of one file
// come together, and the order of files is not defined. If the application has ended, Read
// delivers everything, and may wait for aggregation to do so.
//
// deliver runs on the caller's goroutine. An error from it ends the call and is
// returned as it is. After any error, that of ctx included, the Result is empty and
// files may be left without their Last chunk.
func (r *Reader) Read(ctx context.Context, app yarn.ApplicationID, q Query, deliver func(Chunk) error) (Result, error) {
	return r.newSession(app, q, deliver).run(ctx)
}

// Follow is like [Reader.Read], but goes on to deliver what is written later, by new
// containers and new attempts too. It returns once the application has ended, or all
// containers that the query names have, and their logs are delivered. Chunks of
// different files interleave unless [Query.Whole] is set.
func (r *Reader) Follow(ctx context.Context, app yarn.ApplicationID, q Query, deliver func(Chunk) error) (Result, error) {
	s := r.newSession(app, q, deliver)
	s.follow = true
	return s.run(ctx)
}
