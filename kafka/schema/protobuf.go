package schema

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"batchscope/kafka/connfile"
)

const protobuf = "protobuf"

// protoCodec is one message of a file.
type protoCodec struct {
	protoreflect.MessageDescriptor
	all   []protoreflect.MessageDescriptor
	types *dynamicpb.Types
}

// builtIn holds files that Confluent's registry lets a schema import with no reference.
var builtIn = map[string]string{
	"confluent/meta.proto": `package confluent; import "google/protobuf/descriptor.proto";
		message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; }
		extend google.protobuf.FileOptions { Meta file_meta = 1088; } extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
		extend google.protobuf.FieldOptions { Meta field_meta = 1088; } extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
		extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }`,
	"confluent/type/decimal.proto": `package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	"google/type/date.proto":       `package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; }`,
	"google/type/timeofday.proto":  `package google.type; message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }`,
	"google/type/money.proto":      `package google.type; message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }`,
	"google/type/latlng.proto":     `package google.type; message LatLng { double latitude = 1; double longitude = 2; }`,
}

// compileProto reads files only under roots, which a registry's schema has none of.
func compileProto(ctx context.Context, sources []source, roots []string, message string) (protoCodec, error) {
	open := func(name string) (io.ReadCloser, error) {
		if at := slices.IndexFunc(sources, func(s source) bool { return s.name == name }); at >= 0 {
			return io.NopCloser(strings.NewReader(sources[at].text)), nil
		}
		for _, root := range roots {
			if text, err := connfile.ReadText(filepath.Join(root, name)); !errors.Is(err, fs.ErrNotExist) {
				return io.NopCloser(strings.NewReader(text)), err
			}
		}
		if builtIn[name] == "" {
			return nil, fmt.Errorf("the import %s was not found", name)
		}
		return io.NopCloser(strings.NewReader(`syntax = "proto3"; ` + builtIn[name])), nil
	}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: open})}
	compiled, err := compiler.Compile(ctx, sources[len(sources)-1].name)
	if err != nil {
		return protoCodec{}, err
	}
	files := &protoregistry.Files{}
	return newProtoCodec(files, compiled[0], message, register(files, compiled[0]))
}

func register(files *protoregistry.Files, file protoreflect.FileDescriptor) (err error) {
	if _, absent := files.FindFileByPath(file.Path()); absent == nil {
		return nil
	}
	for i := range file.Imports().Len() {
		err = errors.Join(err, register(files, file.Imports().Get(i).FileDescriptor))
	}
	return errors.Join(err, files.RegisterFile(file))
}

func loadDescriptors(path, message string) (protoCodec, error) {
	const largest = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return protoCodec{}, err
	}
	defer io.Closer(file).Close()
	var set descriptorpb.FileDescriptorSet
	if data, err := io.ReadAll(io.LimitReader(file, largest+1)); err != nil || len(data) > largest || proto.Unmarshal(data, &set) != nil || len(set.File) == 0 {
		return protoCodec{}, cmp.Or(err, fmt.Errorf("it is not a descriptor set of up to %d MiB", largest>>20))
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return protoCodec{}, fmt.Errorf("%w: make it with protoc --include_imports", err)
	}
	// protoc writes each file after those that it imports.
	last, err := files.FindFileByPath(set.File[len(set.File)-1].GetName())
	return newProtoCodec(files, last, message, err)
}

func messagesOf(list protoreflect.MessageDescriptors) (all []protoreflect.MessageDescriptor) {
	for _, message := range declared(list, false) {
		all = append(append(all, message), messagesOf(message.Messages())...)
	}
	return all
}

func newProtoCodec(files *protoregistry.Files, file protoreflect.FileDescriptor, message string, err error) (protoCodec, error) {
	if err != nil {
		return protoCodec{}, err
	}
	c := protoCodec{all: messagesOf(file.Messages()), types: dynamicpb.NewTypes(files)}
	var names []string
	for _, one := range c.all {
		names = append(names, string(one.FullName()))
		if message == "" || strings.HasSuffix("."+string(one.FullName()), "."+message) {
			c.MessageDescriptor = one
			return c, nil
		}
	}
	if imported, err := c.types.FindMessageByName(protoreflect.FullName(message)); err == nil {
		c.MessageDescriptor = imported.Descriptor()
		return c, nil
	}
	return c, fmt.Errorf("it has no message %s: it has %s", message, cmp.Or(strings.Join(names, ", "), "none"))
}

// declared lists messages as Confluent's Java serializers number them: a map's entry type is not in the schema's text.
func declared(list protoreflect.MessageDescriptors, withEntries bool) (messages []protoreflect.MessageDescriptor) {
	for i := range list.Len() {
		if message := list.Get(i); withEntries || !message.IsMapEntry() {
			messages = append(messages, message)
		}
	}
	return messages
}

// index is the message's place in its file, and in each message around it.
func (c protoCodec) index() (index []int) {
	for at := protoreflect.Descriptor(c.MessageDescriptor); at.Parent() != nil; at = at.Parent() {
		place := at.Index()
		if outer, nested := at.Parent().(protoreflect.MessageDescriptor); nested {
			place = slices.IndexFunc(declared(outer.Messages(), false), func(m protoreflect.MessageDescriptor) bool { return m.Name() == at.Name() })
		}
		index = slices.Insert(index, 0, place)
	}
	return index
}

// at numbers as Java does. Serializers that work from a descriptor count maps' entries too, so that is tried for an index past Java's.
func (c protoCodec) at(index []int) (protoCodec, error) {
	for _, withEntries := range []bool{false, true} {
		if found := messageAt(c.ParentFile().Messages(), index, withEntries); found != nil && !found.IsMapEntry() {
			c.MessageDescriptor = found
			return c, nil
		}
	}
	return c, fmt.Errorf("it has no message at index %v", index)
}

func messageAt(list protoreflect.MessageDescriptors, index []int, withEntries bool) (found protoreflect.MessageDescriptor) {
	for _, i := range index {
		messages := declared(list, withEntries)
		if i < 0 || i >= len(messages) {
			return nil
		}
		found, list = messages[i], messages[i].Messages()
	}
	return found
}

// The library varies its spaces on purpose.
var protoPrefix = regexp.MustCompile(`^proto:[\s\x{a0}]*`)

func protoError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(protoPrefix.ReplaceAllString(err.Error(), ""))
}

// decode says so where the bytes hold fields that the schema lacks. That member also keeps the JSON from being sent back without them.
func (c protoCodec) decode(payload []byte) ([]byte, error) {
	if err := (&protoSizer{c.types, roomFor(payload)}).message(c.MessageDescriptor, payload, 0); err != nil {
		return nil, err
	}
	message, known := dynamicpb.NewMessage(c.MessageDescriptor), dynamicpb.NewMessage(c.MessageDescriptor)
	if err := cmp.Or(proto.UnmarshalOptions{Resolver: c.types}.Unmarshal(payload, message), proto.UnmarshalOptions{Resolver: c.types, DiscardUnknown: true}.Unmarshal(payload, known)); err != nil {
		return nil, protoError(err)
	}
	shown, err := c.show(message)
	if unknown := proto.Size(message) - proto.Size(known); err == nil && unknown > 0 && bytes.HasSuffix(shown, []byte("}")) {
		shown = fmt.Appendf(shown[:len(shown)-1], `%s"[bytes of fields that the schema lacks]":%d}`, map[bool]string{true: ","}[len(shown) > len("{}")], unknown)
	}
	return shown, err
}

func (c protoCodec) show(message proto.Message) ([]byte, error) {
	spaced, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true, AllowPartial: true, Resolver: c.types}.Marshal(message)
	if err != nil {
		return nil, protoError(err)
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, spaced)
	return compact.Bytes(), err
}

func (c protoCodec) encode(asJSON []byte) ([]byte, error) {
	message := dynamicpb.NewMessage(c.MessageDescriptor)
	if err := (protojson.UnmarshalOptions{Resolver: c.types, RecursionLimit: deepestValue}).Unmarshal(asJSON, message); err != nil {
		return nil, protoError(err)
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(message)
}
