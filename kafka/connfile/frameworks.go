package connfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"batchscope/kafka/settings"
)

// layer orders a file's settings. Of two for one name, that of the later layer counts.
type layer int

const (
	// channel has those of one of a Quarkus application's channels, which stand in for the application's own.
	channel layer = iota
	common
	binder
	consumer
	producer
	layers
	// otherClient is Spring's admin or Streams client.
	otherClient
)

var clients = map[string]layer{"consumer": consumer, "producer": producer, "admin": otherClient, "streams": otherClient}

// kafkaName gives Kafka's name for a framework's key, and "" for one with no counterpart.
func (r *reader) kafkaName(key string) (name string, of layer, isFrameworks bool) {
	if name, client, isSpring := springName(key); isSpring {
		return name, cmp.Or(clients[client], common), true
	}
	if found := binderKey.FindStringSubmatch(key); found != nil {
		name, of = binderName(found[1])
		return name, of, true
	}
	if found := prefixedKey.FindStringSubmatch(key); found != nil && r.prefixed {
		name = prefixedName(found[3])
		if found[2] == "" {
			return name, cmp.Or(clients[found[1]], common), true
		}
		if settings.PartOf(name).Tunes() {
			name = ""
		}
		return name, channel, true
	}
	return key, common, false
}

var (
	binderKey        = regexp.MustCompile(`^spring\.cloud\.stream\.kafka\.(?:streams\.)?binder\.(.+)$`)
	binderProperties = regexp.MustCompile(`^(?:configuration|(producer|consumer)-?[pP]roperties)[.\[]+([^\]]+)\]?$`)
	namedBinder      = regexp.MustCompile(`^spring\.cloud\.stream\.binders\.([^.]+)\.environment\.(.+)$`)
	binderNames      = map[string]string{
		"brokers": settings.Bootstrap, "requiredacks": settings.Acks, "jaas.options.username": settings.Username, "jaas.options.password": settings.Password,
	}

	// prefixedKey is as Quarkus, Micronaut and Camel write a setting.
	prefixedKey = regexp.MustCompile(`^(?:kafka\.(?:(producer|consumer)s?\.(?:default\.)?)?|camel\.component\.kafka\.|quarkus\.kafka-streams\.|` +
		`mp\.messaging\.connector\.smallrye-kafka\.|mp\.messaging\.(?:incoming|outgoing)\.([^.]+)\.)(?:properties\.)?(.+)$`)
	// looseNames has what applications call a setting of their own accord. The last is refused by name.
	looseNames = map[string]string{
		"brokers": settings.Bootstrap, "broker": settings.Bootstrap, "bootstrap.server": settings.Bootstrap, "bootstrapserver": settings.Bootstrap,
		"username": settings.Username, "password": settings.Password, "securityprotocol": settings.SecurityProtocol,
		"saslmechanism": settings.Mechanism, "sasljaasconfig": settings.JAAS,
		"ssl": tlsSwitch, "tls": tlsSwitch, "use.ssl": tlsSwitch, "use.tls": tlsSwitch, "tls.enabled": tlsSwitch, "ssl.enable": tlsSwitch,
		"use.sasl": loginSwitch, "ssl.verify": settings.Verification,
		"tlsconfigurationname": "ssl.tls-configuration-name",
	}
)

func prefixedName(rest string) string {
	return cmp.Or(looseNames[relaxed(rest)], relaxedNames()[relaxed(rest)], rest)
}

// binderName reads what follows Spring Cloud Stream's prefix.
func binderName(rest string) (string, layer) {
	if found := binderProperties.FindStringSubmatch(rest); found != nil {
		return found[2], cmp.Or(clients[found[1]], binder)
	}
	if strings.HasPrefix(rest, "jaas.options.") && binderNames[rest] == "" {
		return "sasl." + rest, binder
	}
	return binderNames[relaxed(rest)], binder
}

// withBinderPort gives Spring Cloud Stream's default port to the brokers that have none.
func (r *reader) withBinderPort(key, brokers string) string {
	prefix := strings.TrimSuffix(key, "brokers")
	port, _ := r.expand(cmp.Or(r.written[prefix+"defaultBrokerPort"], r.written[prefix+"default-broker-port"]), 0)
	hosts := splitList(brokers)
	for i, host := range hosts {
		if port != "" && !strings.Contains(host, ":") {
			hosts[i] += ":" + strings.TrimSpace(port)
		}
	}
	return strings.Join(hosts, ",")
}

// chosenBinder takes the environment of one of Spring Cloud Stream's named binders, since each may be another cluster.
func (r *reader) chosenBinder(pairs []pair) ([]pair, error) {
	var names []string
	for _, p := range pairs {
		if found := namedBinder.FindStringSubmatch(p.key); found != nil && strings.Contains(found[2], "kafka") && !slices.Contains(names, found[1]) {
			names = append(names, found[1])
		}
		if len(names) > mostProfiles {
			return nil, fmt.Errorf("%s has more than the limit of %d binders", r.path, mostProfiles)
		}
	}
	named, err := r.list(index(pairs), "spring.cloud.stream.default-binder")
	switch {
	case len(names) == 0:
		return pairs, nil
	case err == nil && len(named) == 1 && slices.Contains(names, named[0]):
		names = named
	case len(names) > 1:
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: the binders %s are left out; SPRING_CLOUD_STREAM_DEFAULT_BINDER chooses one", r.path, strings.Join(names, ", ")))
		return pairs, nil
	}
	for _, p := range pairs {
		if found := namedBinder.FindStringSubmatch(p.key); found != nil && found[1] == names[0] {
			r.used[p.key] = true
			p.origin, p.key = p.file+": "+p.key, found[2]
			pairs = append(pairs, p)
		}
	}
	return pairs, nil
}

var quarkusProfile = regexp.MustCompile(`^%([\w,-]+)\.(.+)$`)

// withPrefixedRules adds what Quarkus and Micronaut put above a file's plain keys: profiles, environments' own files, and variables.
func (r *reader) withPrefixedRules(pairs []pair) ([]pair, error) {
	chosen, err := r.list(index(pairs), "quarkus.profile")
	if err != nil {
		return nil, err
	}
	profiles := slices.Concat(chosen, splitList(r.getenv("MICRONAUT_ENVIRONMENTS")))
	if len(profiles) > mostProfiles {
		return nil, fmt.Errorf("%s: more than the limit of %d profiles are active", r.path, mostProfiles)
	}
	siblings, err := r.profileFiles(profiles)
	pairs = append(pairs, slices.Concat(siblings...)...)
	if len(chosen) == 0 {
		profiles = []string{"prod"}
	}
	said := len(chosen) > 0
	for _, profile := range profiles {
		for _, p := range pairs {
			if found := quarkusProfile.FindStringSubmatch(p.key); found != nil && slices.Contains(splitList(found[1]), profile) {
				r.used[p.key] = true
				p.origin, p.key = p.file+": "+p.key, found[2]
				pairs = append(pairs, p)
			}
			if !said && strings.HasPrefix(p.origin, p.file+": %") && prefixedKey.MatchString(p.key) {
				r.Warnings, said = append(r.Warnings, r.path+": the profile prod is used, as Quarkus would; QUARKUS_PROFILE chooses another"), true
			}
		}
	}
	for _, setting := range settings.ConnectionCatalog {
		if name, value := r.variable("kafka." + setting.Name); value != "" {
			pairs = append(pairs, pair{key: "kafka." + setting.Name, value: value, origin: "$" + name})
		}
	}
	return pairs, err
}

// agree marks an entry that another of the same name contradicts, since we have one connection.
func agree(entries, others []settings.Entry, whose string) {
	values := map[string][]string{}
	for _, other := range others {
		if known := values[other.Name]; len(known) < 2 && !slices.Contains(known, other.Value) {
			values[other.Name] = append(known, other.Value)
		}
	}
	for i, entry := range entries {
		if slices.ContainsFunc(values[entry.Name], func(value string) bool { return value != entry.Value }) && !settings.PartOf(entry.Name).Tunes() {
			entries[i].Err = fmt.Errorf("%s differs, and batchscope has one connection: choose with -X %s=…", whose, entry.Name)
		}
	}
}

// warnOfChannels names a channel that is on another cluster than the rest of the application.
func (r *reader) warnOfChannels() {
	for _, own := range r.layers[channel] {
		other := func(e settings.Entry) bool { return e.Name == own.Name && e.Value != own.Value }
		if own.Name == settings.Bootstrap && slices.ContainsFunc(r.layers[common], other) {
			r.Warnings = append(r.Warnings, own.Origin+": this channel's own brokers are not used; -b chooses them")
			return
		}
	}
}
