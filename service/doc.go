// Package service runs long-lived programs on YARN, and keeps them healthy, at the wanted number and
// up to date.
//
// A [Spec] defines a service: [Load] reads one from a Yarnfile, the format of Hadoop's YARN Services, or
// you write it as a Go value. [Start] runs it, and [Attach] finds it again from any process.
//
// # One program, three roles
//
// The program that calls Start ships itself, to be the ApplicationMaster and the supervisor of each
// instance. So it must call [Main] first. Or it can ship the yarnkit command; see [Options.Executable].
//
// # Changes
//
// [Service.Update], [Service.Scale], [Service.Restart] and [Service.Stop] wait until they are done, and
// fail with the reason. If the context ends first, the change goes on. An update replaces a few instances
// at a time, and is rolled back if the new ones crash or do not get ready.
//
// A change is a file in a folder that only the service's owner can enter. The ApplicationMaster
// applies such files one by one, so changes that are made at once all take effect, in some order.
//
// # Finding instances
//
// [Service.Endpoints] lists the instances that are ready. Inside an instance, [Lookup] does.
//
// docs/services.md teaches all this, and docs/yarnfile.md lists the fields.
package service
