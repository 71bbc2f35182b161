// Package hdfs is the client behind hdfs:// URLs. It speaks HDFS's own protocols.
//
// [FS] picks the way to the cluster: the native client, or WebHDFS where only the web
// ports are open. The native client asks the NameNode for names and blocks, through
// package failover. It moves the blocks with package datanode, and gets the keys
// of encrypted files with package kms.
//
// A reader has no goroutine. An upload runs on its caller's, with one more that reads
// the content ahead, one that renews the lease, and the two of its pipeline.
package hdfs
