package executor

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// inherited is Hadoop's default list of the variables that pass from a
// NodeManager to its containers, less the one that names the configuration.
var inherited = []string{
	"JAVA_HOME", "HADOOP_COMMON_HOME", "HADOOP_HDFS_HOME", "CLASSPATH_PREPEND_DISTCACHE",
	"HADOOP_YARN_HOME", "HADOOP_HOME", "PATH", "LANG", "TZ",
}

// Processes runs containers as processes of this machine.
type Processes struct {
	dir, confDir string

	mu    sync.Mutex
	cache map[cacheKey]*cacheEntry
}

// NewProcesses returns an executor that keeps its files under dir, and gives
// containers confDir as HADOOP_CONF_DIR.
func NewProcesses(dir, confDir string) *Processes {
	return &Processes{dir: dir, confDir: confDir, cache: map[cacheKey]*cacheEntry{}}
}

// Prepare implements Executor.
func (p *Processes) Prepare(job Job) (func(context.Context) Result, fs.FS) {
	app := job.ID.Attempt.App.String()
	workDir := filepath.Join(p.dir, "appcache", app, job.ID.String())
	logDir := filepath.Join(p.dir, "logs", app, job.ID.String())
	logs := os.DirFS(logDir)
	return func(ctx context.Context) Result {
		defer os.RemoveAll(workDir)
		if err := p.localize(ctx, job, workDir); err != nil {
			return Result{NoExit, Stamp(err.Error() + "\n")}
		}
		code, err := p.launch(ctx, job, workDir, logDir)
		if err != nil {
			return Result{-1, Stamp(fmt.Sprintf("Exception from container-launch: %v\n", err))}
		}
		return exited(job.ID, code, logs)
	}, logs
}

func (p *Processes) launch(ctx context.Context, job Job, workDir, logDir string) (int, error) {
	tokenFile := filepath.Join(workDir, "container_tokens")
	job.Env = maps.Clone(job.Env)
	maps.Copy(job.Env, map[string]string{
		"HADOOP_TOKEN_FILE_LOCATION": tokenFile,
		"LOCAL_DIRS":                 filepath.Dir(workDir),
		"LOCAL_USER_DIRS":            p.dir,
		"LOG_DIRS":                   logDir,
		"PWD":                        workDir,
	})
	script := filepath.Join(workDir, "launch_container.sh")
	for path, content := range map[string][]byte{tokenFile: job.Tokens, script: []byte(launchScript(job, logDir))} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return 0, err
		}
	}
	if err := os.MkdirAll(logDir, 0o700); err != nil {
		return 0, err
	}
	stdout, err := os.Create(filepath.Join(logDir, "prelaunch.out"))
	if err != nil {
		return 0, err
	}
	defer stdout.Close()
	stderr, err := os.Create(filepath.Join(logDir, "prelaunch.err"))
	if err != nil {
		return 0, err
	}
	defer stderr.Close()

	cmd := exec.Command("bash", script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = workDir, p.environ(job), stdout, stderr
	return runGroup(ctx, cmd, job.Signals)
}

func (p *Processes) environ(job Job) []string {
	environ := []string{"HADOOP_CONF_DIR=" + p.confDir}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			environ = append(environ, name+"="+value)
		}
	}
	for name, value := range job.Env {
		environ = append(environ, name+"="+value)
	}
	return environ
}
