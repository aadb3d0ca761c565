package cli

import (
	"fmt"
	"slices"
	"strings"

	"batchscope/demo/cluster"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/producer"
)

const registryPlaceholder = "{registry}"

var registryVariables = []string{"SCHEMA_REGISTRY_URL", "SPRING_KAFKA_PROPERTIES_SCHEMA_REGISTRY_URL"}

// useSchemas gives the inputs their serializers, and tells the service which Schema Registry has their schemas.
// With the embedded cluster and no other registry, that is an embedded one. No other is ever written to.
func (f *inputFlags) useSchemas(s *shared, in *testInputs) error {
	library, err := s.schemas()
	if err != nil {
		return err
	}
	if err := f.keySchema.serialize(s, &in.draft.Key); err != nil {
		return err
	}
	if err := f.valueSchema.serialize(s, &in.draft.Value); err != nil {
		return err
	}
	hasFile := f.keySchema.file != "" || f.valueSchema.file != ""
	hasSubject := f.keySchema.subject != "" || f.valueSchema.subject != ""
	usesRegistry := f.registry || slices.ContainsFunc(in.service.Args, func(arg string) bool {
		return strings.Contains(arg, registryPlaceholder)
	})
	named := library.Registry()
	switch {
	case usesRegistry && named == "" && s.resolved.Brokers == nil:
		return f.embedRegistry(in)
	case usesRegistry && named == "":
		// The inputs would stay in the topic, with ids that no registry knows any more.
		return misuse("the embedded Schema Registry is only for the embedded cluster. Name your own with -X " +
			settings.RegistryURL + "=URL, and use --subject")
	case usesRegistry && hasFile:
		return misuse("the test never registers a schema in " + named + ". Use --subject to choose one that is there")
	case usesRegistry || hasSubject:
		in.service = in.service.With(registryPlaceholder, named, registryVariables...)
	}
	if hasFile {
		in.caveat = "The inputs carried no schema id. If your service uses a Schema Registry, add --registry, " +
			"or use --subject."
	}
	return nil
}

// serialize makes the schema, if the flags name one, the serializer of a field.
func (f *schemaFlags) serialize(s *shared, field *producer.Field) error {
	found, err := f.find(s)
	if found != nil {
		field.Serializer = found
	}
	return err
}

// embedRegistry starts a registry with the schema files under the subjects that serializers use by default.
func (f *inputFlags) embedRegistry(in *testInputs) error {
	registry, err := cluster.StartRegistry()
	if err != nil {
		return fmt.Errorf("failed to start the embedded Schema Registry: %w", err)
	}
	in.close = registry.Close
	in.service = in.service.With(registryPlaceholder, registry.URL, registryVariables...)
	if err := register(registry, in.draft.Topic+"-key", f.keySchema.file, &in.draft.Key); err != nil {
		return badFlag("key-schema", err)
	}
	if err := register(registry, in.draft.Topic+"-value", f.valueSchema.file, &in.draft.Value); err != nil {
		return badFlag("schema", err)
	}
	return nil
}

// register adds a schema file, if there is one, and serializes the field with the schema as the service will find it.
func register(registry *cluster.Registry, subject, file string, field *producer.Field) error {
	if file == "" {
		return nil
	}
	chosen, err := settings.Settings{}.With(settings.RegistryURL + "=" + registry.URL)
	if err != nil {
		return err
	}
	library, err := schema.NewLibrary(chosen)
	if err != nil {
		return err
	}
	ref := schema.FileRef(file)
	if err = registry.AddFile(subject, ref.File); err == nil {
		field.Serializer, err = library.Find(schema.Ref{Subject: subject, Message: ref.Message}, true)
	}
	if err != nil {
		return fmt.Errorf("the embedded Schema Registry takes only a schema that is complete in one text file (%w). "+
			"Use --subject with -X %s=URL", err, settings.RegistryURL)
	}
	return nil
}
