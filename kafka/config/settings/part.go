package settings

import (
	"slices"
	"strings"
)

// Part is what a setting is about. A command needs only some parts.
type Part int

// The parts.
const (
	ConnectionPart Part = iota
	// ServicesPart is the Schema Registry and Kafka Connect.
	ServicesPart
	ProducerPart
	// GroupPart is our own members of a group, and ReadingPart any read.
	GroupPart
	ReadingPart
)

// PartOf takes any of a setting's names.
func PartOf(name string) Part {
	if setting, known := byName()[name]; known {
		name = setting.Name
	}
	named := func(setting Setting) bool { return setting.Name == name }
	switch {
	case name == Isolation:
		return ReadingPart
	case name == ClientID || slices.ContainsFunc(ProducerCatalog, named):
		return ProducerPart
	case slices.ContainsFunc(ConsumerCatalog, named) || slices.ContainsFunc(clientCatalog, named):
		return GroupPart
	case slices.ContainsFunc([]string{RegistryPrefix, ConnectPrefix, "basic.auth.", "bearer.auth."}, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		return ServicesPart
	}
	return ConnectionPart
}

// Tunes reports whether the part has no bearing on where we connect, or as whom.
func (p Part) Tunes() bool { return p >= ProducerPart }

// Check says what is wrong with a value by itself.
func (s Setting) Check(value string) error {
	_, err := s.Normalize(value)
	return err
}

// Normalize gives the one spelling under which a value is kept, such as "all" for acks=-1.
func (s Setting) Normalize(value string) (string, error) {
	value = strings.TrimSpace(value)
	if value == "" || s.check == nil {
		return value, nil
	}
	return s.check(value)
}
