// Package pb holds the generated messages of Hadoop RPC's envelope and of token files.
package pb
