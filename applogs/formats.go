package applogs

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/yarnkit/yarnkit/applogs/internal/ifile"
	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/applogs/internal/tfile"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// knownFormats has a row for each format of aggregated logs that can be read. A further
// format needs a package that implements [logfile.Format], and a row here.
var knownFormats = []knownFormat{
	{name: "TFile", class: "LogAggregationTFileController", reader: tfile.Format{}, original: true, deletesOldUploads: true},
	{name: "IFile", class: "LogAggregationIndexedFileController", reader: ifile.Format{}, uploadsCopies: true},
}

type knownFormat struct {
	// name is the usual one. A cluster may choose any, so it counts only where no class is set.
	name string
	// class is the Java class that writes it, without its package.
	class  string
	reader logfile.Format
	// original marks the format that old releases kept in a folder without a format's name.
	original bool
	// deletesOldUploads is true if rolling aggregation keeps only a node's newest files.
	deletesOldUploads bool
	// uploadsCopies is true if each rolling upload stores a log whole again. Otherwise the node
	// deletes what it has uploaded, and a later log of that name is the next piece.
	uploadsCopies bool
}

// format is an entry of yarn.log-aggregation.file-formats. Nodes write the first.
type format struct {
	knownFormat
	configuredName string
}

func configuredFormats(conf *yarnconf.Config) []format {
	var formats []format
	for _, name := range conf.Strings("yarn.log-aggregation.file-formats") {
		class := strings.TrimSpace(conf.Get("yarn.log-aggregation.file-controller." + name + ".class"))
		f := format{knownFormat{reader: unknownFormat{name, class}}, name}
		for _, known := range knownFormats {
			if strings.HasSuffix(class, "."+known.class) || class == "" && strings.EqualFold(name, known.name) {
				f.knownFormat = known
			}
		}
		formats = append(formats, f)
	}
	return formats
}

// folders returns where, under its owner's folder, an application's logs may be. Older
// releases have no buckets.
func (f format) folders(conf *yarnconf.Config, app yarn.ApplicationID) []string {
	plain := conf.Get("yarn.nodemanager.remote-app-log-dir-suffix")
	suffix := cmp.Or(conf.Get("yarn.log-aggregation."+f.configuredName+".remote-app-log-dir-suffix"), plain+"-"+strings.ToLower(f.configuredName))
	folders := []string{fmt.Sprintf("bucket-%s/%04d/%s", suffix, app.Seq%10000, app), suffix + "/" + app.String()}
	if f.original {
		folders = append(folders, plain+"/"+app.String())
	}
	return folders
}

// unknownFormat is a class of a cluster's own. It is an error only once it has written a file.
type unknownFormat struct{ name, class string }

func (u unknownFormat) Walk(logfile.Upload, func(logfile.Log) error) error { return u.err() }

func (u unknownFormat) err() error {
	var names []string
	for _, known := range knownFormats {
		names = append(names, known.name)
	}
	return fmt.Errorf("the log format %s has the class %q, and only Hadoop's %s can be read: %w",
		u.name, u.class, strings.Join(names, " and "), errors.ErrUnsupported)
}
