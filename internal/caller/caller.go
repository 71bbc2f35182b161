// Package caller holds what every client is told about its caller: who that is,
// where to log, how to connect and how to trace. It is the one place that gives
// these their defaults. A public constructor completes its options once, and hands
// the result down to the clients that it builds on.
package caller

import (
	"errors"
	"log/slog"
	"net"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// ErrNoConfig is the error for a nil configuration.
var ErrNoConfig = errors.New("the configuration is nil: get one from yarnconf.Load or yarnconf.New")

// Options has the fields of client.Options, so each converts to the other.
type Options struct {
	Credentials *auth.Credentials // nil means auth.Load
	Logger      *slog.Logger      // nil discards
	Dial        yarn.Dialer       // nil dials TCP
	Trace       yarn.Tracer       // nil traces nothing
}

// Complete returns o with credentials, a logger and a dialer that are not nil.
// The credentials name their user as the cluster of conf does.
func (o Options) Complete(conf *yarnconf.Config) (_ Options, err error) {
	if conf == nil {
		return Options{}, ErrNoConfig
	}
	given := o.Credentials
	if given == nil {
		if o.Credentials, err = auth.Load(conf); err != nil {
			return Options{}, err
		}
	}
	o.Credentials = o.Credentials.ForCluster(conf)
	o = o.WithoutLogin()
	if o.Credentials != given { // Otherwise the client that handed them down has warned.
		for _, warning := range o.Credentials.Warnings() {
			o.Logger.Warn(warning)
		}
	}
	return o, nil
}

// WithoutLogin is like [Options.Complete] for a client that logs in with a token of
// its own. It loads no credentials.
func (o Options) WithoutLogin() Options {
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	if o.Dial == nil {
		o.Dial = new(net.Dialer).DialContext
	}
	return o
}

// InContainer is like [Options.Complete], but a nil conf means the container's own.
func (o Options) InContainer(conf *yarnconf.Config) (_ *yarnconf.Config, _ Options, err error) {
	if conf == nil {
		if conf, err = yarnconf.Load(); err != nil {
			return nil, Options{}, err
		}
	}
	o, err = o.Complete(conf)
	return conf, o, err
}

// Storage has the fields of hadoopfs.Options, so each can be assigned to the other.
// That package imports this one, which therefore cannot name the type.
type Storage = struct {
	Credentials *auth.Credentials
	Logger      *slog.Logger
	Dial        yarn.Dialer
}

// ForStorage returns the options for hadoopfs.Open.
func (o Options) ForStorage() Storage { return Storage{o.Credentials, o.Logger, o.Dial} }

// FromStorage returns the options that hadoopfs.Open was given.
func FromStorage(s Storage) Options {
	return Options{Credentials: s.Credentials, Logger: s.Logger, Dial: s.Dial}
}
