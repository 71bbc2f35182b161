//go:build hadoop

package hadoop

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// The keys of a server from [ServeS3].
const (
	S3AccessKey = "test-access"
	S3SecretKey = "test-secret-key"
)

// ServeS3 starts MinIO on loopback with one empty bucket, and returns the settings
// with which Hadoop and yarnkit reach it. The program "minio" must be on the PATH.
// Spawn is [Cluster.Spawn], or starts a command that ends with the test.
func ServeS3(dir, bucket string, spawn func(*exec.Cmd) error) (Settings, error) {
	data, address := filepath.Join(dir, "data"), FreeAddress(loopback)
	if err := os.MkdirAll(filepath.Join(data, bucket), 0o700); err != nil {
		return nil, err
	}
	cmd := exec.Command("minio", "server", "--quiet", "--address", address, "--certs-dir", filepath.Join(dir, "certs"), data)
	cmd.Env = []string{
		"HOME=" + dir, "MINIO_ROOT_USER=" + S3AccessKey, "MINIO_ROOT_PASSWORD=" + S3SecretKey,
		"MINIO_BROWSER=off", "MINIO_UPDATE=off", "MINIO_CI_CD=on", // the last lets it use the root disk
	}
	if err := spawn(cmd); err != nil {
		return nil, fmt.Errorf("%w; it is conda-forge's package minio-server", err)
	}
	probe := http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	for start := time.Now(); time.Since(start) < 2*time.Minute; time.Sleep(50 * time.Millisecond) {
		reply, err := probe.Get("http://" + address + "/minio/health/cluster")
		if err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK {
			return Settings{
				"fs.s3a.endpoint":               address,
				"fs.s3a.connection.ssl.enabled": "false",
				"fs.s3a.endpoint.region":        "us-east-1",
				"fs.s3a.path.style.access":      "true",
				"fs.s3a.access.key":             S3AccessKey,
				"fs.s3a.secret.key":             S3SecretKey,
				// With no other provider, Java never asks a cloud's metadata service.
				"fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
			}, nil
		}
	}
	return nil, fmt.Errorf("MinIO did not start on %s", address)
}

// s3aPOM takes the modules of Amazon's SDK that S3A uses, in place of the 690 MB bundle of them all.
const s3aPOM = `<project><modelVersion>4.0.0</modelVersion>
<groupId>yarnkit</groupId><artifactId>s3a</artifactId><version>0</version><dependencies>
<dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-aws</artifactId><version>` + DefaultVersion + `</version>
<exclusions><exclusion><groupId>software.amazon.awssdk</groupId><artifactId>bundle</artifactId></exclusion></exclusions></dependency>
%s</dependencies></project>`

// S3AJars returns the jars that let a daemon of [DefaultVersion] use s3a:// URLs, and fetches them the first time.
func S3AJars() ([]string, error) {
	lib, err := cached(DefaultVersion, "s3a", func(lib string) error {
		var modules string
		for _, module := range []string{"s3", "s3-transfer-manager", "sts", "apache-client", "netty-nio-client"} {
			modules += "<dependency><groupId>software.amazon.awssdk</groupId><artifactId>" + module + "</artifactId><version>2.35.4</version></dependency>"
		}
		if err := os.WriteFile(lib+".xml", fmt.Appendf(nil, s3aPOM, modules), 0o644); err != nil {
			return err
		}
		return run(exec.Command("mvn", "--batch-mode", "--quiet", "--file", lib+".xml", "dependency:copy-dependencies",
			"-DincludeScope=runtime", "-DexcludeGroupIds=org.slf4j,io.netty", "-DoutputDirectory="+lib))
	})
	if err != nil {
		return nil, err
	}
	return filepath.Glob(filepath.Join(lib, "*.jar"))
}
