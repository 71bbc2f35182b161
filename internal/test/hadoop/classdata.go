//go:build hadoop

package hadoop

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Much of a daemon's start goes into loading classes. So the first run of each
// main class lists what it loads, the cluster turns the list into a class-data
// archive when it closes, and later runs map that archive. Only the default
// release is run often enough to repay this.

const classListSuffix = ".classlist"

// classDataFlags returns the flags that use the archive of a main class, or
// gather the list for it.
func (c *Cluster) classDataFlags(class string) ([]string, error) {
	if c.Version != DefaultVersion {
		return nil, nil
	}
	archive, err := cachePath(c.Version, "archives", class)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(archive); err == nil {
		return []string{"-XX:SharedArchiveFile=" + archive}, nil
	}
	list, err := os.CreateTemp(c.Dir, class+"-*"+classListSuffix)
	if err != nil {
		return nil, err
	}
	return []string{"-XX:DumpLoadedClassList=" + list.Name()}, list.Close()
}

// archiveClasses makes an archive from the longest list of each main class.
func (c *Cluster) archiveClasses() error {
	lists, err := filepath.Glob(filepath.Join(c.Dir, "*"+classListSuffix))
	if err != nil {
		return err
	}
	longest := map[string]string{}
	for _, list := range lists {
		text, err := os.ReadFile(list)
		if err != nil {
			return err
		}
		class, _, _ := strings.Cut(filepath.Base(list), "-")
		// The JVM may be in the middle of a line.
		if whole := string(text[:strings.LastIndexByte(string(text), '\n')+1]); len(whole) > len(longest[class]) {
			longest[class] = whole
		}
	}
	for class, list := range longest {
		_, archiveErr := cached(c.Version, "archives/"+class, func(archive string) error {
			return dumpArchive(c.Version, list, archive)
		})
		err = errors.Join(err, archiveErr)
	}
	return err
}

func dumpArchive(version, list, archive string) error {
	jars, err := classpath(version)
	if err != nil {
		return err
	}
	if err := os.WriteFile(archive+classListSuffix, []byte(list), 0o644); err != nil {
		return err
	}
	return run(exec.Command("java", "-Xshare:dump", "-XX:+UseSerialGC", "-Xlog:disable",
		"-XX:SharedClassListFile="+archive+classListSuffix, "-XX:SharedArchiveFile="+archive,
		"-cp", strings.Join(jars, ":")))
}
