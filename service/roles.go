package service

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/tokens"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/service/internal/instance"
	"github.com/yarnkit/yarnkit/service/internal/master"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// A role is an argument, since a variable would also reach the instances' own programs.
	masterRole, supervisorRole = "-yarnkit-service=master", "-yarnkit-service=supervisor"

	// The ApplicationMaster's variables, for the options of the same names.
	envFolder, envDefinition = "YARNKIT_SERVICE_FOLDER", "YARNKIT_SERVICE_DEFINITION"
	// These give it a login that appsubmit has not arranged, and the file systems to fetch tokens from.
	envPrincipal, envKeytab, envFileSystems = "YARNKIT_SERVICE_PRINCIPAL", "YARNKIT_SERVICE_KEYTAB", "YARNKIT_SERVICE_FILE_SYSTEMS"
	// keytabFile is where the ApplicationMaster finds a keytab from the cluster's file system.
	keytabFile = "service.keytab"
)

// playsRoles says that Main has been called, and so that this program can ship itself.
var playsRoles atomic.Bool

// Main must be called at the top of main, or of TestMain, by a program that starts services. In a
// process that YARN has started for a service, it does that work and exits. In any other it returns at once.
func Main() {
	playsRoles.Store(true)
	if len(os.Args) != 2 {
		return
	}
	switch os.Args[1] {
	case supervisorRole:
		os.Exit(instance.Run(context.Background()))
	case masterRole:
		debug.SetGCPercent(25) // It idles for months, so memory matters more than CPU.
		if err := playMaster(context.Background()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func playMaster(ctx context.Context) error {
	container, err := yarnconf.LoadContainer()
	if err != nil {
		return err
	}
	conf, options, err := caller.Options{Logger: workerlink.FileLogger(container.LogDir)}.InContainer(nil)
	if err != nil {
		return err
	}
	if keytab := os.Getenv(envKeytab); keytab != "" {
		login, err := auth.FromKeytab(os.Getenv(envPrincipal), keytab)
		if err != nil {
			return fmt.Errorf("kerberos_principal: %w", err)
		}
		login.AddTokenFile(options.Credentials.TokenFile())
		options.Credentials = login.ForCluster(conf)
		conf = conf.With(tokens.FileSystemsKey, os.Getenv(envFileSystems))
	}
	files := slices.DeleteFunc(slices.Clone(container.Files), func(f yarn.LocalFile) bool { return f.Name == keytabFile })
	return master.Run(ctx, master.Options{
		Config: conf, Caller: options, Container: container, Folder: os.Getenv(envFolder), Definition: os.Getenv(envDefinition),
		Supervisor: yarn.Launch{Args: []string{container.Executable, supervisorRole}, Files: files},
	})
}

// Lookup is [Service.Endpoints] for a program that runs as an instance, about its own service. It
// needs no client, and gives the last answer while the ApplicationMaster is away.
func Lookup(ctx context.Context, component string) ([]string, error) {
	return instance.Lookup(ctx, component)
}
