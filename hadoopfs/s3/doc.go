// Package s3 adds Amazon S3, and stores that speak its protocol, to hadoopfs.
// Import it for its effect:
//
//	import _ "github.com/yarnkit/yarnkit/hadoopfs/s3"
//
// URLs such as s3a://bucket/path and s3://bucket/path then work wherever yarnkit
// takes a location. The package reads Hadoop's fs.s3a.* settings and the usual AWS_
// variables, which docs/storage.md lists. It asks a machine's metadata service for
// credentials only if fs.s3a.aws.credentials.provider says so.
//
// S3 has no permissions, owners or renames. A folder is the objects whose keys start
// with its name, or an empty object whose key ends in a slash, as for Hadoop's S3A.
package s3
