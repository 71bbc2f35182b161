// Package pb holds the generated messages and stubs of HDFS's protocols.
package pb
