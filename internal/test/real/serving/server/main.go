//go:build hadoop

// Server is an instance of a service under test. It answers each request by saying who it is, and it is
// naive: SIGTERM ends it at once, with whatever requests are under way.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

func main() {
	if complaint := os.Getenv("COMPLAINT"); complaint != "" {
		log.Fatal(complaint)
	}
	time.Sleep(300 * time.Millisecond) // An endpoint that is published too early refuses calls.
	address := net.JoinHostPort(os.Getenv("NM_HOST"), os.Getenv("PORT_HTTP"))
	log.Println("release", os.Getenv("RELEASE"), "listens on", address)
	log.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(10 * time.Millisecond)
		fmt.Fprintln(w, os.Getenv("INSTANCE"), os.Getenv("RELEASE"), os.Getenv("CONTAINER_ID"), os.Getenv("NM_HOST"), os.Getpid(), os.Getppid())
	})))
}
