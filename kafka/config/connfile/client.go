package connfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"batchscope/kafka/config/settings"
)

// mostClients limits the binders or sections of a file, each of which is resolved against all of its keys.
const mostClients = 100

// client has the settings that one of an application's Kafka clients gets, by their main names.
type client map[string]entry

func (c client) has(name string) bool { return c[name].isSet() }

// inOrder keeps the file's order, but has the brokers last. Errors are reported from the last entry backward,
// and one in the brokers explains the others.
func (c client) inOrder() []entry {
	rank := func(e entry) int {
		if e.setting == settings.Bootstrap {
			return 1
		}
		return 0
	}
	return slices.SortedFunc(maps.Values(c), func(a, b entry) int {
		return cmp.Or(rank(a)-rank(b), a.position-b.position, cmp.Compare(a.setting, b.setting))
	})
}

// asOwn marks every setting as the client's own, so that it does not give way to another client's.
func (c client) asOwn() client {
	for name, e := range c {
		e.own = true
		c[name] = e
	}
	return c
}

func partOf(name string) settings.Part {
	if name == ignoreKeys {
		return settings.ProducerPart
	}
	return settings.PartOf(name)
}

// clients lists those that the pairs describe, with the main one first.
func (r *reader) clients(pairs []pair) ([]client, error) {
	switch r.framework {
	case dotnet:
		return r.sections(pairs)
	case dotenv:
		r.infersProtocol = true
		return []client{r.application(r.takeAll(pairs, false))}, nil
	}
	return r.binders(pairs)
}

// libraries separates the keys under kafka. and Camel's from Kafka's and Spring's own. Beside those they belong to
// the application's own code, and count only if they name the brokers.
func (r *reader) libraries(pairs []pair) []client {
	isPrefixed := func(p pair) bool { return prefixedPlace(p.key).ofFramework }
	plain := r.takeAll(slices.DeleteFunc(slices.Clone(pairs), isPrefixed), false)
	prefixed := r.takeAll(slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return !isPrefixed(p) }), true)
	namesBrokers := func(e entry) bool { return e.setting == settings.Bootstrap }
	inFile := func(e entry) bool { return !e.fromVariable() }
	switch {
	case len(prefixed) > 0 && !slices.ContainsFunc(plain, inFile):
		// Spring's variables are not for an application that sets none of Spring's keys.
		plain = nil
	case !slices.ContainsFunc(prefixed, namesBrokers):
		return []client{r.application(plain)}
	case slices.ContainsFunc(plain, namesBrokers):
		main, second := r.application(plain), r.application(prefixed)
		brokers := second[settings.Bootstrap]
		if !camelKey.MatchString(brokers.key) && (brokers.Err != nil || brokers.sameAs(main[settings.Bootstrap])) {
			return []client{main}
		}
		r.infersProtocol = true
		return []client{main, second}
	}
	r.infersProtocol = true
	return []client{r.application(slices.Concat(plain, prefixed))}
}

func (r *reader) takeAll(pairs []pair, prefixed bool) (entries []entry) {
	var foreign map[string]bool
	if prefixed {
		foreign = r.foreignChannels(pairs)
	}
	for _, p := range pairs {
		at := placeOf(p)
		if prefixed {
			at = prefixedPlace(p.key)
		}
		if foreign[at.scope] {
			continue
		}
		if e, applies := r.take(p, at); applies {
			entries = append(entries, e)
		}
	}
	return entries
}

// placeOf reads a key that is Kafka's, Spring Boot's or Spring Cloud Stream's.
func placeOf(p pair) place {
	if at := cmp.Or(springPlace(p.key), binderPlace(p.key)); at.ofFramework {
		return at
	}
	if p.weak {
		return place{name: p.key, layer: fallback}
	}
	return place{name: p.key, layer: common}
}

// application chooses among the producer, the consumer and the channels that share an application's settings.
func (r *reader) application(entries []entry) client {
	scopes := map[string][]entry{}
	for _, e := range entries {
		scopes[e.scope] = append(scopes[e.scope], e)
	}
	shared := slices.Collect(maps.Values(r.resolve(scopes[""])))
	producer := r.resolve(slices.Concat(scopes[""], scopes[producerScope]))
	consumer := r.resolve(slices.Concat(scopes[""], scopes[consumerScope]))
	clients := []client{producer, consumer}
	// The producer's cluster is the application's, unless each client names its own or the producer has only a default.
	main, other := producer[settings.Bootstrap], consumer[settings.Bootstrap]
	contested := other.own && (main.own || main.layer == fallback)
	if main.isSet() && !contested && !main.sameAs(other) && !r.isWanted(consumer) {
		clients = clients[:1]
	}
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		if scope != "" && scope != producerScope && scope != consumerScope {
			clients = append(clients, r.resolve(slices.Concat(shared, scopes[scope])))
		}
	}
	chosen := r.choose(clients)
	maps.DeleteFunc(chosen, func(name string, _ entry) bool { return partOf(name).Tunes() })
	for name, e := range producer {
		if partOf(name) == settings.ProducerPart {
			chosen[name] = e
		}
	}
	for name, e := range consumer {
		if part := partOf(name); part == settings.GroupPart || part == settings.ReadingPart {
			chosen[name] = e
		}
	}
	return chosen
}

// resolve applies the layers to the entries of one client.
func (r *reader) resolve(entries []entry) client {
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.layer, b.layer) })
	resolved := client{}
	for _, e := range entries {
		earlier := resolved[e.setting]
		switch {
		case !earlier.isSet() || !r.areRivals(earlier, e):
		case !e.isSet():
			e = earlier
		case !e.sameAs(earlier):
			e = e.against(earlier)
		}
		resolved[e.setting] = e
	}
	if resolved.has(settings.JAAS) {
		// The binder's JAAS options are the JVM's default, which sasl.jaas.config overrides.
		maps.DeleteFunc(resolved, func(_ string, e entry) bool { return strings.Contains(e.key, ".jaas.options.") })
	}
	return resolved
}

// areRivals reports whether no certain rule lets the later of two entries for one setting win.
func (r *reader) areRivals(earlier, later entry) bool {
	if earlier.layer == later.layer {
		// Among librdkafka's names for one setting, the last line wins.
		return earlier.ofFramework || later.ofFramework || r.framework == dotenv
	}
	// Spring Boot's own clients take the brokers from bootstrap-servers alone. Those that an application builds from
	// KafkaProperties let properties override that.
	inProperties := func(e entry) bool { return e.layer == commonProperties || e.layer == clientProperties }
	return later.setting == settings.Bootstrap && springKey.MatchString(earlier.key) &&
		springKey.MatchString(later.key) && inProperties(later) && !inProperties(earlier)
}
