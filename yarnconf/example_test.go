package yarnconf_test

import (
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/yarnconf"
)

func ExampleLoadDir() {
	conf, err := yarnconf.LoadDir("testdata/conf")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(conf.Get("yarn.resourcemanager.address"))
	// Output: rm.example.com:8032
}

func ExampleConfig_ResourceManagers() {
	conf := yarnconf.New(map[string]string{
		"yarn.resourcemanager.ha.enabled":   "true",
		"yarn.resourcemanager.ha.rm-ids":    "rm1,rm2",
		"yarn.resourcemanager.hostname.rm1": "one.example.com",
		"yarn.resourcemanager.hostname.rm2": "two.example.com",
	})
	managers, err := conf.ResourceManagers(yarnconf.ServiceScheduler)
	if err != nil {
		log.Fatal(err)
	}
	for _, rm := range managers {
		fmt.Println(rm.ID, rm.Address)
	}
	// Output:
	// rm1 one.example.com:8030
	// rm2 two.example.com:8030
}

func ExampleConfig_With() {
	conf := yarnconf.New(map[string]string{"my.output": "${my.root}/out", "my.root": "/data"})
	trial := conf.With("my.root", "/scratch")
	fmt.Println(conf.Get("my.output"), trial.Get("my.output"))
	// Output: /data/out /scratch/out
}
