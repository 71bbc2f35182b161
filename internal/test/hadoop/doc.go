// Package hadoop runs real Hadoop for tests and benchmarks.
//
// Everything in it is behind the build tag "hadoop", and needs Linux, a JDK
// (17 or later) and Maven. What cannot be fetched or started is an error;
// nothing is skipped.
//
// [Program] runs Java code against Hadoop's jars. [Start] starts a [Cluster]
// of daemons on loopback, and [Share] lets the tests of one package use one
// cluster between them. A machine runs one cluster at a time: a second process
// waits its turn, so give go test a generous -timeout.
//
// With [Options.Hosts] each node is a host of its own, on a private network
// that [Isolate] has moved the test to. That needs iproute2 and util-linux.
//
// Three environment variables steer it:
//
//	YARNKIT_HADOOP_VERSION  the release to use where a test names none
//	YARNKIT_HADOOP_KEEP     if set, a cluster's folder and logs outlive it
//	YARNKIT_HADOOP_ATTACH   the folder of a cluster started by ./up, to use
//	                        in place of a new one of the same name and version
package hadoop
