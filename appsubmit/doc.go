// Package appsubmit runs a program from this machine as an application on a YARN cluster, and
// follows it until it ends.
//
// [Submit] uploads the program and its files to a private staging folder, adds
// the settings and tokens that containers need, builds the application
// submission context and submits it. With [Self] as the executable, one binary
// is both submitter and ApplicationMaster.
//
// With the resulting [App] you can [App.Wait] for the end, [App.Watch] the progress, or [App.Kill]
// it. The application does not depend on its submitter, which may exit; another process can [Attach]
// to it by id, or [Find] it by key.
//
// # Results
//
// Once the application has ended, [App.Result] and [App.CopyOutput] return what its ApplicationMaster
// left. That stays until [App.RemoveResult], or for 7 days.
//
// # Staging
//
// The staging folder is removed however the application ends. The ApplicationMaster removes it after
// unregistering. Failing that, Wait, Watch or Kill removes it on seeing the end. Failing that, the
// user's next Submit does.
//
// # Submitting again
//
// A [File] that is Cached is uploaded once for all of a user's applications. A
// [Spec] with a Key finds the live application that has it, so a scheduler can
// retry a submission without running the job twice.
//
// # Secured clusters
//
// With a Kerberos login, Submit fetches delegation tokens for the
// ResourceManager and for each file system in use. With a token file alone, as
// a workflow engine supplies, it passes those tokens on. An application that
// outlives its tokens needs a [Keytab].
package appsubmit
