// Package job runs a whole batch job on YARN from one call in main. The program
// ships itself, and is the submitter, the ApplicationMaster and the workers.
//
//	var square = job.NewTask("square", func(_ context.Context, n int) (int, error) { return n * n, nil })
//
//	func main() { job.Main(job.Options{}, printSquares, square) }
//
//	func printSquares(ctx context.Context, j *job.Job) error {
//		squares, err := square.MapSlice(ctx, j, []int{1, 2, 3})
//		fmt.Println(squares)
//		return err
//	}
//
// With the flag -local it needs no cluster, and -help lists the other flags.
//
// # Where code runs
//
// The function given to [Main] runs in the ApplicationMaster. What it prints
// reaches the submitter when it has returned. If the ApplicationMaster is lost,
// the function is called again from the top, and finished tasks are not run again.
//
// A [Task] or a [Gang] runs in other containers. It shares no variables with the
// rest of the program, except that flags have the same values everywhere.
//
// # Files
//
// [Options.Inputs] names files to read, and [Job.Splits] cuts them into tasks.
// Files written in [Job.OutputDir] come back to the submitter.
//
// # Going further
//
// Package [github.com/yarnkit/yarnkit/job/jobtest] tests a job with no cluster.
// [Options.Prepare] and [Job.Master] lead down to packages appsubmit and appmaster.
// docs/jobs.md teaches all this.
package job
