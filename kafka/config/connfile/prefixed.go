package connfile

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"batchscope/kafka/config/settings"
)

var (
	// prefixedKey is as Quarkus, Micronaut and many applications' own code write a setting.
	prefixedKey = regexp.MustCompile(
		`^(?:kafka\.(?:(producer|consumer)s?\.(?:default\.)?)?|quarkus\.kafka-streams\.)(properties\.)?(.+)$`)
	connectorKey = regexp.MustCompile(`^mp\.messaging\.connector\.smallrye-kafka\.(.+)$`)
	channelKey   = regexp.MustCompile(`^(mp\.messaging\.(?:incoming|outgoing)\.(?:"[^"]+"|[^.]+))\.(.+)$`)

	// looseNames has what applications call a setting of their own accord. The last is refused by name.
	looseNames = map[string]string{
		"brokers": settings.Bootstrap, "broker": settings.Bootstrap,
		"bootstrap.server": settings.Bootstrap, "bootstrapserver": settings.Bootstrap,
		"username": settings.Username, "password": settings.Password,
		"ssl": tlsSwitch, "tls": tlsSwitch, "use.ssl": tlsSwitch, "use.tls": tlsSwitch, "tls.enabled": tlsSwitch,
		"ssl.enable": tlsSwitch, "enable.ssl": tlsSwitch, "enable.tls": tlsSwitch,
		"use.sasl": loginSwitch, "ssl.verify": settings.Verification,
		"tlsconfigurationname": tlsRegistry,
	}
)

// tlsRegistry stands for Quarkus's named TLS configurations, which are refused as unsupported.
const tlsRegistry = "ssl.tls-configuration-name"

// prefixedPlace reads a key of Quarkus, Micronaut or Camel, or an application's own under kafka.
func prefixedPlace(key string) place {
	if found := connectorKey.FindStringSubmatch(key); found != nil {
		return place{name: attributeName(found[1]), layer: commonProperties, ofFramework: true}
	}
	if found := channelKey.FindStringSubmatch(key); found != nil {
		at := place{scope: found[1], layer: ofClient, ofFramework: true}
		// A channel's producer and consumer settings are for its own topic.
		if name := attributeName(found[2]); !partOf(name).Tunes() {
			at.name = name
		}
		return at
	}
	found := prefixedKey.FindStringSubmatch(key)
	if found == nil {
		return camelPlace(key)
	}
	rest := found[3]
	at := place{scope: found[1], ofFramework: true}
	at.name = cmp.Or(looseNames[relaxed(rest)], relaxedNames()[relaxed(rest)], knownName(rest), rest)
	at.layer = layerOf(at.scope, found[2] != "")
	return at
}

// attributeName reads an attribute of SmallRye's Kafka connector, which has only Kafka's own names for a login.
func attributeName(attribute string) string {
	if looseNames[relaxed(attribute)] == tlsRegistry {
		return tlsRegistry
	}
	return attribute
}

// foreignChannels finds the channels that are switched off, or belong to another connector, such as RabbitMQ's.
// Quarkus attaches a channel that names no connector to the application's only one.
func (r *reader) foreignChannels(pairs []pair) map[string]bool {
	channels := map[string]map[string]string{}
	hasOthers := false
	for _, p := range pairs {
		found := channelKey.FindStringSubmatch(p.key)
		if found == nil {
			continue
		}
		channel, attribute := found[1], found[2]
		if channels[channel] == nil {
			channels[channel] = map[string]string{}
		}
		value := p.value
		if attribute == "connector" || attribute == "enabled" {
			value, _ = r.expand(value, 0)
		}
		value = strings.TrimSpace(value)
		channels[channel][attribute] = value
		hasOthers = hasOthers || attribute == "connector" && value != kafkaConnector
	}
	foreign := map[string]bool{}
	for channel, attributes := range channels {
		isKafka := attributes["connector"] == kafkaConnector
		if attributes["connector"] == "" {
			isKafka = attributes[settings.Bootstrap] != "" || !hasOthers && attributes["host"]+attributes["username"] == ""
		}
		foreign[channel] = !isKafka || strings.EqualFold(attributes["enabled"], "false")
	}
	return foreign
}

const kafkaConnector = "smallrye-kafka"

var (
	punctuation = strings.NewReplacer(".", "", "-", "", "_", "")
	wordBreak   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func bare(name string) string { return punctuation.Replace(strings.ToLower(name)) }

var bareNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{bare(ignoreKeys): ignoreKeys}
	for _, name := range settings.Names() {
		names[bare(name)] = name
	}
	return names
})

// knownName finds the setting that a name such as sslCaLocation or ssl-ca-location spells. It is "" if there is none.
func knownName(spelling string) string { return bareNames()[bare(spelling)] }

// dotted writes such a name in Kafka's style, so that an unknown one that bears on security is refused.
func dotted(spelling string) string {
	words := strings.ToLower(wordBreak.ReplaceAllString(spelling, "$1.$2"))
	return strings.NewReplacer("-", ".", "_", ".").Replace(words)
}
