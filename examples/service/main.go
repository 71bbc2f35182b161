// Service is a web server that deploys itself. Run it, and three copies answer on the cluster. Run it
// again with another -greeting, or after changing its code, and they are replaced with no failed request.
// docs/services.md walks through it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func main() {
	service.Main() // As the ApplicationMaster or a supervisor, the program ends here.

	serving := flag.Bool("serve", false, "be one instance of the service")
	greeting := flag.String("greeting", "hello", "what the instances say")
	flag.Parse()

	var err error
	if *serving {
		err = serve()
	} else {
		err = launch(context.Background(), *greeting)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func launch(ctx context.Context, greeting string) error {
	conf, err := yarnconf.Load()
	if err != nil {
		return err
	}
	rm, err := client.New(conf, client.Options{})
	if err != nil {
		return err
	}
	defer rm.Close()

	spec, err := define(greeting)
	if err != nil {
		return err
	}
	greeter, err := deploy(ctx, rm, spec)
	if err != nil {
		return err
	}
	endpoints, err := greeter.Endpoints(ctx, "web")
	for _, endpoint := range endpoints {
		fmt.Println("http://" + endpoint)
	}
	return err
}

// define returns a service whose instances run this program.
func define(greeting string) (service.Spec, error) {
	self, err := os.Executable()
	return service.Spec{
		Name: "greeter",
		Dir:  filepath.Dir(self),
		Components: []service.Component{{
			Name:     "web",
			Count:    3,
			Command:  "exec ./greeter -serve",
			Ports:    []string{"http"},
			Liveness: service.Check{Path: "/"},
			Configuration: service.Configuration{
				Env:   map[string]string{"GREETING": greeting},
				Files: []service.File{{Type: service.FileStatic, Source: "./" + filepath.Base(self), Name: "greeter"}},
			},
		}},
	}, err
}

// deploy starts the service or, if it runs, updates it. It returns once every instance is ready.
func deploy(ctx context.Context, rm *client.Client, spec service.Spec) (*service.Service, error) {
	greeter, err := service.Start(ctx, rm, spec, service.Options{})
	if !errors.Is(err, service.ErrRunning) {
		return greeter, err
	}
	if greeter, err = service.Attach(ctx, rm, spec.Name, service.Options{}); err != nil {
		return nil, err
	}
	return greeter, greeter.Update(ctx, spec)
}
