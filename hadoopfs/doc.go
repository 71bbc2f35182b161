// Package hadoopfs reads and writes the file systems that a YARN cluster shares:
// HDFS, viewfs, local or mounted folders, and any that a program registers.
//
// # Opening
//
// [Open] takes a location, such as "hdfs://ns1/user/alice/results", and returns
// its [FS] and its name there. Every other package of yarnkit opens storage that
// way, so [Register] makes a new scheme work in all of them. Importing the package
// hadoopfs/s3 registers s3a and s3.
//
// # Recording finished work
//
// [FS.Create] is atomic, so a file that exists is whole. An ApplicationMaster can
// write one for each finished task, and its next attempt can list the folder to
// learn what is left. See the example.
//
// # Reading and writing data
//
// These work on every FS:
//
//   - [Glob] and [Walk] find files, and [Rename] moves them.
//   - [NewWriter] gives an [io.WriteCloser], and [NewReader] an [io.ReaderAt] that can seek.
//   - [DirFS] gives an [io/fs.FS].
//   - [Splits] cuts a file into parts for tasks, and [Split.Lines] reads a part's lines.
//
// # HDFS
//
// URLs of scheme hdfs use HDFS's own protocol, and those of scheme webhdfs or
// swebhdfs its REST API. Both work with a user name, a Kerberos login or a
// delegation token alone, find the active NameNode, and get round a dead DataNode.
// Where only the web ports are open, hdfs falls back to the REST API; [HDFSTransport]
// says which is in use. An FS for HDFS is also a [TokenIssuer].
//
// The manual has the settings and limits, in docs/storage.md and docs/hdfs.md.
package hadoopfs
