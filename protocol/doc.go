// Package protocol holds the messages and gRPC stubs of YARN's three protocols.
//
// Most programs never import it: the packages client, amrmclient and nmclient
// cover the same calls with plain Go values. Use it to reach a field that they
// leave out, through the Raw method of each:
//
//   - [ApplicationClientProtocolClient]: from a submitter to the ResourceManager.
//   - [ApplicationMasterProtocolClient]: from an ApplicationMaster to the ResourceManager.
//   - [ContainerManagementProtocolClient]: from an ApplicationMaster to a NodeManager.
//
// The stubs are gRPC's, but the bytes travel over Hadoop RPC, the only
// transport that the daemons speak. A call that a daemon refuses fails with a
// *yarn.RemoteError, not with a gRPC status.
//
// Ids, resources and tokens convert to and from the values of package yarn with
// the From functions, such as [FromApplicationID], and the Value methods.
//
// Field numbers, types and defaults are those of Hadoop 3.5.0. Older daemons
// ignore the fields that they do not know. The files are registered under the
// proto package yarnkit.protocol, so a program may also link another library
// that carries Hadoop's own descriptors.
package protocol

//go:generate go -C .. run github.com/bufbuild/buf/cmd/buf@v1.75.0 generate
