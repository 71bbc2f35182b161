// Package hadoopfs reads and writes the file systems that a YARN cluster shares:
// HDFS, and local or mounted folders.
//
// # Opening
//
// [Open] takes a location, such as "hdfs://ns1/user/alice/results", and returns
// its [FS] and its name there. To use other storage, such as an object store,
// implement FS and hand it to appsubmit or applogs.
//
// # Recording finished work
//
// [FS.Create] is atomic, so a file that exists is whole. An ApplicationMaster can
// write one for each finished task, and its next attempt can list the folder to
// learn what is left. See the example.
//
// # HDFS
//
// HDFS is reached through WebHDFS, which works with a user name, a Kerberos login
// or a delegation token alone. The web ports of the NameNodes and DataNodes must
// be reachable. A NameNode's comes from dfs.namenode.http-address, or from
// dfs.namenode.https-address when dfs.http.policy offers HTTPS. Hadoop 2's
// default port, 50070, must be named there.
//
// In a name service with several NameNodes, calls find the active one, and wait
// up to a minute for a failover. A transfer in which no byte moves for two minutes
// fails.
//
// For HTTPS with a private certificate authority, set the configuration key
// yarnkit.tls.ca-file to its PEM file. Plain HTTP carries data and tokens
// unencrypted, whatever hadoop.rpc.protection says; if that asks for privacy, the
// logger is warned once.
//
// An FS for HDFS is also a [TokenIssuer].
package hadoopfs
