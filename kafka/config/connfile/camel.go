package connfile

import (
	"cmp"
	"regexp"
	"strings"

	"batchscope/kafka/config/settings"
)

var (
	camelKey = regexp.MustCompile(
		`^camel\.component\.kafka\.(?:configuration\.)?(?:additional-?[pP]roperties[.\[]+([^\]]+)\]?|(.+))$`)

	// camelNames has the options whose names are not Kafka's own with other punctuation.
	camelNames = map[string]string{
		"brokers":              settings.Bootstrap,
		"sslendpointalgorithm": settings.HostCheck,
		"producerbatchsize":    settings.BatchSize,
		"buffermemorysize":     settings.BufferMemory,
		"autocommitenable":     settings.AutoCommit,
		"partitionassignor":    settings.Strategy,
		// Under this name a large number turns idempotence off, which is Camel's default.
		"maxinflightrequest":            "max.in.flight",
		"useglobalsslcontextparameters": camelSSLContext,
	}
)

// camelSSLContext is a Java object, so it is refused as unsupported.
const camelSSLContext = "ssl.context.parameters"

// camelPlace reads an option of Camel's Kafka component.
func camelPlace(key string) place {
	found := camelKey.FindStringSubmatch(key)
	switch {
	case found == nil:
		return place{}
	case found[1] != "":
		return place{name: found[1], layer: commonProperties, ofFramework: true}
	}
	option := found[2]
	name := cmp.Or(camelNames[bare(option)], knownName(option), dotted(option))
	return place{name: name, layer: common, ofFramework: true}
}

func camelValue(name, value string) string {
	if (name == settings.HostCheck || name == camelSSLContext) && strings.TrimSpace(value) == "false" {
		return ""
	}
	return value
}
