//go:build hadoop

package protocol_test

import (
	"encoding/base64"
	"fmt"
	"iter"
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

	_ "github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	_ "github.com/yarnkit/yarnkit/protocol"
)

// TestDescriptorsMatchHadoop compares our .proto files with those compiled into Hadoop's jars.
func TestDescriptorsMatchHadoop(t *testing.T) {
	hadoop := hadoopFacts(t)

	t.Run("YARN's protocols", func(t *testing.T) {
		counts := make(map[string]int)
		for name, ours := range factsOf(protoregistry.GlobalFiles, "yarnkit.protocol") {
			assert.ElementsMatch(t, hadoop[name], ours, name)
			kind, _, _ := strings.Cut(name, " ")
			counts[kind]++
			counts[kind+" member"] += len(ours)
		}
		assert.Equal(t, 50, counts["service member"])
		assert.Equal(t, 179, counts["message"])
		assert.Equal(t, 537, counts["message member"])
		assert.Equal(t, 30, counts["enum"])
	})

	// Of these messages we declare only the fields that we use.
	t.Run("RPC headers and token files", func(t *testing.T) {
		all := factsOf(protoregistry.GlobalFiles, "yarnkit.ipc")
		require.NotEmpty(t, all)
		for name, ours := range all {
			require.Contains(t, hadoop, name)
			assert.Subset(t, hadoop[name], ours, name)
			required := slices.DeleteFunc(slices.Clone(hadoop[name]), func(f string) bool { return !strings.HasPrefix(f, "required") })
			assert.Subset(t, ours, required, name)
		}
	})
}

func hadoopFacts(t *testing.T) facts {
	encoded := hadoop.Program{
		Source:  "testdata/Descriptors.java",
		Version: "3.5.0",
		Args: []string{
			"org.apache.hadoop.yarn.proto.ApplicationClientProtocol",
			"org.apache.hadoop.yarn.proto.ApplicationMasterProtocol",
			"org.apache.hadoop.yarn.proto.ContainerManagementProtocol",
			"org.apache.hadoop.ipc.protobuf.RpcHeaderProtos",
			"org.apache.hadoop.ipc.protobuf.IpcConnectionContextProtos",
			"org.apache.hadoop.ipc.protobuf.ProtobufRpcEngine2Protos",
		},
	}.Run(t)
	data, err := base64.StdEncoding.DecodeString(encoded)
	require.NoError(t, err)
	var set descriptorpb.FileDescriptorSet
	require.NoError(t, proto.Unmarshal(data, &set))
	files, err := protodesc.NewFiles(&set)
	require.NoError(t, err)
	return factsOf(files, "hadoop.yarn", "hadoop.common")
}

// facts describes each member of each service, message and enum in a line of text, from which only
// the spelling of type and field names is left out.
type facts map[string][]string

func factsOf(files *protoregistry.Files, packages ...protoreflect.FullName) facts {
	f := make(facts)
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

func (f facts) addServices(services protoreflect.ServiceDescriptors) {
	for service := range each(services) {
		key := "service " + strings.TrimSuffix(typeName(service), "service")
		for method := range each(service.Methods()) {
			f[key] = append(f[key], fmt.Sprintf("%s(%s) %s", method.Name(), typeName(method.Input()), typeName(method.Output())))
		}
	}
}

func (f facts) addMessages(messages protoreflect.MessageDescriptors) {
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

func (f facts) addEnums(enums protoreflect.EnumDescriptors) {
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
