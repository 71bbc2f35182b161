// Package real holds the tests that run against real Hadoop daemons, in one
// folder for each kind of cluster so that each starts once. They need the build
// tag "hadoop"; CONTRIBUTING.md says how to run them.
package real
