//go:build hadoop

package hadoop

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	// DefaultVersion is the release that the test suite is written against.
	DefaultVersion = "3.5.0"
	// ShellVersion is the release whose jars include Java's DistributedShell.
	ShellVersion = "3.4.2"
)

var artifacts = []string{
	"hadoop-common",
	"hadoop-hdfs",
	"hadoop-hdfs-client",
	"hadoop-yarn-client",
	"hadoop-yarn-server-resourcemanager",
	"hadoop-yarn-server-nodemanager",
	"hadoop-yarn-server-timelineservice", // the ResourceManager's web server loads it
}

// Version returns the release to use where none is named.
func Version() string {
	return cmp.Or(os.Getenv("YARNKIT_HADOOP_VERSION"), DefaultVersion)
}

// Jars returns the folder that holds the jars of a release, and fetches them
// with Maven the first time.
func Jars(version string) (string, error) {
	var extra string
	if version == ShellVersion {
		extra = dependency("hadoop-yarn-applications-distributedshell", version,
			"<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>")
	}
	return resolve(version, "lib", artifacts, extra)
}

// ServiceJars is [Jars] for the client and the ApplicationMaster of YARN Services, of [ShellVersion].
func ServiceJars() (string, error) {
	return resolve(ShellVersion, "services", []string{"hadoop-yarn-services-core", "hadoop-yarn-client", "hadoop-hdfs-client"}, "")
}

// resolve fetches artifacts, and all that they depend on, into a folder of the cache.
func resolve(version, folder string, artifacts []string, extra string) (string, error) {
	return cached(version, folder, func(lib string) error {
		var dependencies strings.Builder
		for _, artifact := range artifacts {
			dependencies.WriteString(dependency(artifact, version, ""))
		}
		pom := lib + ".xml"
		if err := os.WriteFile(pom, fmt.Appendf(nil, project, dependencies.String()+extra), 0o644); err != nil {
			return err
		}
		return run(exec.Command("mvn", "--batch-mode", "--quiet", "--file", pom,
			"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+lib))
	})
}

// Jar returns the path of one of Hadoop's jars that [Jars] leaves out, and fetches it the first
// time. It does not fetch what that jar depends on.
func Jar(version, artifact string) (string, error) {
	return mavenJar("org.apache.hadoop", artifact, version)
}

func mavenJar(group, artifact, version string) (string, error) {
	dir, err := cached(version, artifact, func(dir string) error {
		return run(exec.Command("mvn", "--batch-mode", "--quiet", "dependency:copy",
			"-Dartifact="+group+":"+artifact+":"+version, "-DoutputDirectory="+dir))
	})
	return filepath.Join(dir, artifact+"-"+version+".jar"), err
}

const project = `<project><modelVersion>4.0.0</modelVersion>
<groupId>yarnkit</groupId><artifactId>hadooptest</artifactId><version>0</version>
<dependencies>%s</dependencies></project>`

func dependency(artifact, version, extra string) string {
	return fmt.Sprintf("<dependency><groupId>org.apache.hadoop</groupId><artifactId>%s</artifactId><version>%s</version>%s</dependency>\n",
		artifact, version, extra)
}

// classpath lists the jars of a release in a fixed order, which a class-data
// archive depends on.
func classpath(version string) ([]string, error) {
	lib, err := Jars(version)
	if err != nil {
		return nil, err
	}
	return filepath.Glob(filepath.Join(lib, "*.jar"))
}

func cachePath(elem ...string) (string, error) {
	root, err := os.UserCacheDir()
	return filepath.Join(root, "yarnkit", "hadoop", filepath.Join(elem...)), err
}

// cached returns the path of a cache entry. If it is missing, create makes it
// at a scratch path first, so that no process ever sees half an entry.
func cached(version, name string, create func(path string) error) (string, error) {
	path, err := cachePath(version, name)
	if err != nil {
		return "", err
	}
	lock, err := lockFile(path + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), "scratch")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	entry := filepath.Join(scratch, "entry")
	if err := create(entry); err != nil {
		return "", fmt.Errorf("preparing %s of Hadoop %s: %w", name, version, err)
	}
	return path, os.Rename(entry, path)
}

// run runs a command and puts its output in the error if it fails.
func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, out)
	}
	return nil
}
