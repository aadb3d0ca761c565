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
	asksForURL := slices.ContainsFunc(in.service.Args, func(arg string) bool {
		return strings.Contains(arg, registryPlaceholder)
	})
	if f.noRegistry && !hasFile {
		return misuse("--no-registry requires --schema or --key-schema")
	}
	registers := hasFile && !f.noRegistry
	if library.Registry() == "" && s.resolved.Brokers == nil && (registers || asksForURL) {
		return f.embedRegistry(in)
	}
	if registers {
		s.warn("the inputs carry no schema id, because the test registers a schema only in its embedded registry. " +
			"If your service expects an id, use --subject. If it does not, add --no-registry")
	}
	if asksForURL && library.Registry() == "" {
		return usageError{fmt.Errorf("%s cannot be filled in, because %w", registryPlaceholder, schema.ErrNoRegistry)}
	}
	if asksForURL || hasSubject {
		in.service = in.service.With(registryPlaceholder, library.Registry(), registryVariables...)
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
	if f.noRegistry {
		return nil
	}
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
			"Use --subject with -X %s=URL, or add --no-registry if your service uses no registry",
			err, settings.RegistryURL)
	}
	return nil
}
