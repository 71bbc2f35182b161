//go:build hadoop

// Package descriptors compares our .proto files with those compiled into Hadoop's jars.
package descriptors

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

//go:embed testdata/Descriptors.java
var printer []byte

// Ours returns the facts of one of our proto packages, which the test must have imported.
func Ours(name protoreflect.FullName) Facts { return factsOf(protoregistry.GlobalFiles, name) }

// Hadoops returns the facts of these generated Java classes, and of what they import.
func Hadoops(t *testing.T, classes ...string) Facts {
	source := filepath.Join(t.TempDir(), "Descriptors.java")
	require.NoError(t, os.WriteFile(source, printer, 0o644))
	data, err := base64.StdEncoding.DecodeString(hadoop.Program{Source: source, Version: "3.5.0", Args: classes}.Run(t))
	require.NoError(t, err)
	var set descriptorpb.FileDescriptorSet
	require.NoError(t, proto.Unmarshal(data, &set))
	files, err := protodesc.NewFiles(&set)
	require.NoError(t, err)
	return factsOf(files, "hadoop.yarn", "hadoop.hdfs", "hadoop.common")
}

// AssertPartOf checks that Hadoop declares all that f does, and that f has each field that Hadoop requires.
func (f Facts) AssertPartOf(t *testing.T, hadoop Facts) {
	require.NotEmpty(t, f)
	for name, ours := range f {
		require.Contains(t, hadoop, name)
		assert.Subset(t, hadoop[name], ours, name)
		required := slices.DeleteFunc(slices.Clone(hadoop[name]), func(f string) bool { return !strings.HasPrefix(f, "required") })
		assert.Subset(t, ours, required, name)
	}
}

// Facts describes each member of each service, message and enum in a line of text, from which only
// the spelling of type and field names is left out.
type Facts map[string][]string

func factsOf(files *protoregistry.Files, packages ...protoreflect.FullName) Facts {
	f := make(Facts)
	for _, name := range packages {
		files.RangeFilesByPackage(name, func(file protoreflect.FileDescriptor) bool {
			f.addServices(file.Services())
			f.addMessages(file.Messages())
			f.addEnums(file.Enums())
			return true
		})
	}
	return f
}

func (f Facts) addServices(services protoreflect.ServiceDescriptors) {
	for service := range each(services) {
		key := "service " + strings.TrimSuffix(typeName(service), "service")
		for method := range each(service.Methods()) {
			f[key] = append(f[key], fmt.Sprintf("%s(%s) %s", method.Name(), typeName(method.Input()), typeName(method.Output())))
		}
	}
}

func (f Facts) addMessages(messages protoreflect.MessageDescriptors) {
	for message := range each(messages) {
		var fields []string
		for field := range each(message.Fields()) {
			fields = append(fields, describeField(field))
		}
		f["message "+typeName(message)] = fields
		f.addMessages(message.Messages())
		f.addEnums(message.Enums())
	}
}

func (f Facts) addEnums(enums protoreflect.EnumDescriptors) {
	for enum := range each(enums) {
		key := "enum " + typeName(enum)
		for value := range each(enum.Values()) {
			f[key] = append(f[key], fmt.Sprintf("%s = %d", value.Name(), value.Number()))
		}
	}
}

func describeField(field protoreflect.FieldDescriptor) string {
	kind := field.Kind().String()
	switch {
	case field.Message() != nil:
		kind += " " + typeName(field.Message())
	case field.Enum() != nil:
		kind += " " + typeName(field.Enum())
	}
	// Default also covers the implicit one: an enum's first value.
	return fmt.Sprintf("%s %s %s = %d, packed %t, default %#v, declared %t", field.Cardinality(), kind,
		plain(string(field.Name())), field.Number(), field.IsPacked(), field.Default().Interface(), field.HasDefault())
}

func typeName(d protoreflect.Descriptor) string {
	name := plain(strings.TrimSuffix(string(d.Name()), "Proto"))
	if outer, nested := d.Parent().(protoreflect.MessageDescriptor); nested {
		return typeName(outer) + "." + name
	}
	return name
}

func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

type descriptorList[T any] interface {
	Len() int
	Get(int) T
}

func each[T any](list descriptorList[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range list.Len() {
			if !yield(list.Get(i)) {
				return
			}
		}
	}
}
