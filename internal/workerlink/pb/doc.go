// Package pb holds the generated messages and stubs of the channel between an
// ApplicationMaster and its workers.
package pb
