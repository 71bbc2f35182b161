// Package appsubmit takes an application from a program on this machine to its
// end on a YARN cluster.
//
// [Submit] uploads the program and its files to a private staging folder, adds
// the settings and tokens that containers need, builds the application
// submission context and submits it. With [Self] as the executable, one binary
// is both submitter and ApplicationMaster.
//
// The resulting [App] can [App.Wait] for the end, [App.Watch] it with news
// along the way, or [App.Kill] it. The application does not depend on its
// submitter, which may exit; another process can [Attach] to it by id.
//
// # Staging
//
// Three parties remove the staging folder, so that it goes however the
// application ends: the ApplicationMaster once it has unregistered, Wait, Watch
// and Kill on any ending that they see, and the user's next Submit.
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
