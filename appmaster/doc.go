// Package appmaster is a ready-made ApplicationMaster for the two commonest kinds of job. It is
// built on amrmclient and nmclient, and its containers run package worker.
//
// Call [Run] in the process that appsubmit started. It registers, calls your function with a
// [Master], and unregisters with that function's verdict.
//
// # Many tasks
//
// A [Pool] hands typed tasks to long-lived workers and returns their results. It sizes itself to
// the backlog, retries what fails, and keeps away from bad hosts.
//
// # Containers that must run together
//
// [Master.RunGang] starts all of its members or none, tells each where the others are, and after
// a failure starts them all again.
//
// # Restarts
//
// If the ApplicationMaster dies, YARN starts a new attempt, which calls your function again from
// the top. Pools replay the results that were recorded and run only the other tasks, on the
// surviving workers if the application was submitted with KeepContainers. The promise is that a
// task runs at least once, and that each attempt sees one result for each task.
//
// If the file system that holds the records is away, pools and gangs wait for it.
//
// # Results
//
// [Master.SetResult] and [Master.SetOutput] leave a value and files for the submitter.
//
// # Watching
//
// The application's tracking URL shows progress, throughput, workers, failures and what the
// application waits for. Each container also keeps a log, yarnkit.log, in its log folder.
//
// docs/pools-and-gangs.md teaches all this. For a program that is just one job, package job is less to write.
package appmaster
