package appsubmit

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// platform is an operating system and a processor, in Go's names. An empty
// field is unknown.
type platform struct{ os, arch string }

func (p platform) String() string { return strings.TrimSuffix(p.os+"/"+p.arch, "/") }

// nodePlatform is what the nodes run. The embedded cluster sets it to its host's.
func nodePlatform(conf *yarnconf.Config) platform {
	system, arch, _ := strings.Cut(cmp.Or(conf.Get("yarnkit.node-platform"), "linux"), "/")
	return platform{system, arch}
}

func executableSource(master Master, nodes platform) (*source, error) {
	location, mainPackage := master.Executable, "."
	if location == Self {
		var err error
		if location, err = os.Executable(); err != nil {
			return nil, err
		}
		if build, ok := debug.ReadBuildInfo(); ok && build.Path != "command-line-arguments" {
			mainPackage = build.Path
		}
	}
	s, err := newSource(File{Path: location, Name: staging.PlainName(path.Base(filepath.ToSlash(location))), Cached: master.Cached})
	if err != nil {
		return nil, err
	}
	s.runsOn = &nodes
	if s.inPlace() {
		return s, nil
	}
	content, err := s.open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if err := checkRunnable(content, nodes, mainPackage); err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	if file, ok := content.(io.ReaderAt); ok && master.Stripped {
		s.stripped = strip(file, s.size())
	}
	return s, nil
}

// headerSize reaches the end of an ELF file's machine field.
const headerSize = 20

// checkRunnable refuses a binary for another platform. Anything else may be a script.
func checkRunnable(content io.Reader, nodes platform, mainPackage string) error {
	header, err := io.ReadAll(io.LimitReader(content, headerSize))
	if err != nil {
		return err
	}
	built := builtFor(header)
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if !differ(built.os, nodes.os) && !differ(built.arch, nodes.arch) {
		return nil
	}
	return invalid("it is built for %v and the cluster's nodes run %v; build it with "+
		"`CGO_ENABLED=0 GOOS=%s GOARCH=%s go build %s` and submit that file as the executable",
		built, nodes, nodes.os, cmp.Or(nodes.arch, "amd64"), mainPackage)
}

var (
	magicNumbers = map[string]string{
		"MZ":               "windows",
		"\xcf\xfa\xed\xfe": "darwin",
		"\xca\xfe\xba\xbe": "darwin", // a universal binary
	}
	elfSystems  = map[byte]string{2: "netbsd", 9: "freebsd", 12: "openbsd"}
	elfMachines = map[uint16]string{62: "amd64", 183: "arm64"}
)

// builtFor reads the header by hand because package debug/elf and its
// relatives would add to every binary that the nodes download.
func builtFor(header []byte) platform {
	if strings.HasPrefix(string(header), "\x7fELF") && len(header) == headerSize {
		return platform{cmp.Or(elfSystems[header[7]], "linux"), elfMachines[binary.LittleEndian.Uint16(header[18:])]}
	}
	for magic, system := range magicNumbers {
		if strings.HasPrefix(string(header), magic) {
			return platform{os: system}
		}
	}
	return platform{}
}
