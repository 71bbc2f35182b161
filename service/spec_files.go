package service

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// hiddenSource starts the names of fetched files that the command need not see.
	hiddenSource = ".yarnkit-source-"
	maxFiles     = 1000
)

var (
	configFormats = map[FileType]plan.ConfigFormat{
		FileTemplate: plan.Template, FileHadoopXML: plan.SiteXML, FileXML: plan.SiteXML,
		FileProperties: plan.Properties, FileJSON: plan.JSON, FileYAML: plan.YAML,
	}
	visibilities = map[Visibility]yarn.Visibility{VisibilityPrivate: yarn.VisibilityPrivate, VisibilityPublic: yarn.VisibilityPublic}
	// nodeManagerFiles are in every container's working directory.
	nodeManagerFiles = []string{"tmp", "container_tokens", "launch_container.sh"}
)

// A fetch is a container's file that has no URL yet.
type fetch struct {
	plan.File
	at     place
	source string
}

// A placedFile knows whether the service or the component defined it.
type placedFile struct {
	File
	at place
}

func isLocalSource(source string) bool {
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

func placeFiles(files []File, owner place) (placed []placedFile) {
	at := owner.in("configuration.files")
	if len(files) > maxFiles {
		at.fail("%d files are above the limit of %d", len(files), maxFiles)
		return nil
	}
	for i, file := range files {
		placed = append(placed, placedFile{file, at.item(i)})
	}
	return placed
}

// mergeFiles sorts by name, so that reordering a Yarnfile restarts nothing.
func mergeFiles(inherited, own []placedFile) []placedFile {
	byName := map[string]placedFile{}
	for _, file := range slices.Concat(inherited, own) {
		file.Properties = overlay(byName[file.Name].Properties, file.Properties)
		byName[file.Name] = file
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b placedFile) int { return strings.Compare(a.Name, b.Name) })
}

func (d *componentDraft) draftFiles(files []placedFile) {
	generates := slices.ContainsFunc(files, func(f placedFile) bool { return configFormats[f.Type] != "" })
	for _, f := range files {
		checkEnum(f.at.in("type"), f.Type, FileStatic, FileArchive, FileTemplate, FileHadoopXML, FileXML, FileProperties, FileJSON, FileYAML)
		checkEnum(f.at.in("visibility"), f.Visibility, VisibilityApplication, VisibilityPrivate, VisibilityPublic)
		switch {
		case f.Type == "":
			f.at.in("type").fail("this field is required")
		case f.Name == "":
			f.at.in("dest_file").fail("this field is required")
		case configFormats[f.Type] != "":
			d.draftConfig(f)
		case f.Name == "conf" && generates:
			f.at.in("dest_file").fail("the folder of generated files has this name")
		default:
			d.draftStatic(f)
		}
	}
}

func (f placedFile) checkName() {
	if strings.Contains(f.Name, "/") {
		f.at.in("dest_file").fail("%.200q must be a name without a folder; only STATIC and ARCHIVE files in Docker can have an absolute path", f.Name)
	} else if err := launch.CheckName(f.Name); err != nil {
		f.at.in("dest_file").fail("%w", err)
	}
}

func (f placedFile) fetchAs(name string) fetch {
	file := plan.File{Name: name, Unpack: f.Type == FileArchive, Visibility: visibilities[f.Visibility]}
	return fetch{file, f.at.in("src_file"), f.Source}
}

func (d *componentDraft) hiddenName() string { return hiddenSource + strconv.Itoa(len(d.fetches)) }

func (d *componentDraft) draftStatic(f placedFile) {
	if len(f.Properties) > 0 {
		f.at.in("properties").fail("a file of type %s is taken as it is, and has no properties", f.Type)
	}
	name := f.Name
	switch {
	case path.IsAbs(name) && d.inDocker() && !strings.ContainsAny(name, ",:"):
		name = d.hiddenName()
		d.mount(name, f.Name)
	case slices.Contains(nodeManagerFiles, name) || strings.HasPrefix(name, hiddenSource):
		f.at.in("dest_file").fail("the name %.80q is reserved", name)
	case name == "lib" && len(d.fetches) > 0 && d.fetches[0].Name == name:
		f.at.in("dest_file").fail("the artifact is unpacked under this name")
	default:
		f.checkName()
	}
	d.addFetch(f.fetchAs(name))
}

func (d *componentDraft) draftConfig(f placedFile) {
	f.checkName()
	config := plan.Config{Name: f.Name, Format: configFormats[f.Type], Properties: f.Properties}
	_, hasContent := f.Properties["content"]
	switch {
	case f.Source == "" && f.Type == FileTemplate && !hasContent:
		f.at.fail("a TEMPLATE needs src_file, or the property content")
	case f.Source == "":
	case f.Type != FileTemplate && f.Type != FileHadoopXML:
		f.at.in("src_file").warn("ignored, as a file of type %s is made from its properties; use TEMPLATE or STATIC", f.Type)
	default:
		config.Source = d.hiddenName()
		d.addFetch(f.fetchAs(config.Source))
		if f.Type == FileTemplate && len(f.Properties) > 0 {
			f.at.in("properties").warn("ignored, as in Hadoop, since the template has a src_file")
			config.Properties = nil
		}
	}
	d.Process.Configs = append(d.Process.Configs, config)
}

func (d *componentDraft) addFetch(f fetch) {
	switch {
	case f.source == "":
		f.at.fail("this field is required")
	case f.Unpack && !launch.IsArchive(f.source):
		f.at.fail("only .zip, .jar, .tar, .tar.gz and .tgz files can be unpacked")
	case f.Visibility == yarn.VisibilityPublic && isLocalSource(f.source):
		f.at.fail("a local file cannot be PUBLIC, as it is uploaded to a folder that only its owner can read")
	}
	d.fetches = append(d.fetches, f)
}
