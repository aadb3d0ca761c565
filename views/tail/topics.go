package tail

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/filter"
	"batchscope/kafka/reader"
	"batchscope/views"
	"batchscope/views/actions/topicadmin"
)

// askTopic offers to add or remove a topic, or a pattern of topics.
func (v *tailView) askTopic() views.Effect {
	lang := v.env.Language
	pick := topicadmin.PickTopic(v.env, lang.T("Add a topic or a pattern to the list, or remove one"), v.toggleTopic)
	current := v.follower.Query.Pattern.String()
	patterns := []views.Option{
		{
			Label: lang.T(
				"Topics that match a pattern…",
			),
			Detail: lang.T("such as orders.*, including those created later"),
			Aside:  true,
			Run:    func() views.Effect { return v.askPattern(current) },
		},
	}
	if current != "" {
		patterns = append(patterns, views.Option{
			Label: lang.T("Remove the pattern"), Detail: current,
			Aside: true, Run: func() views.Effect { return v.setPattern(nil) },
		})
	}
	pick.Options = append(patterns, pick.Options...)
	asName := pick.Other
	pick.Other = func(typed string) views.Option {
		// No topic's name can contain these.
		if !strings.ContainsAny(typed, `*+?|()[]{}^$\`) {
			return asName(typed)
		}
		return v.patternOption(fromGlob(typed))
	}
	return pick
}

// globStar finds a star that repeats no dot, group or class, as in orders*.
var globStar = regexp.MustCompile(`(^|[^.)\]])\*`)

// fromGlob turns what looks like a shell's pattern into the regular expression that was probably meant.
func fromGlob(typed string) string {
	if strings.Contains(typed, `\`) {
		return typed
	}
	return globStar.ReplaceAllString(typed, "${1}.*")
}

// patternOption offers a pattern, and says which topics it matches now.
func (v *tailView) patternOption(expression string) views.Option {
	lang := v.env.Language
	pattern, err := reader.ParsePattern(expression)
	if err != nil {
		correct := func() views.Effect { return views.All{v.askPattern(expression), views.Fail(err)} }
		return views.Option{Label: expression, Detail: lang.T("a regular expression"), Run: correct}
	}
	matched := v.env.Session.TopicsOf(reader.Query{Pattern: pattern})
	detail := lang.Tf("a regular expression for %s", lang.Plural(int64(len(matched)), "topic"))
	if len(matched) > 0 {
		const mostNamed = 20
		detail += ": " + strings.Join(matched[:min(len(matched), mostNamed)], ", ")
	}
	return views.Option{Label: expression, Detail: detail, Run: func() views.Effect { return v.setPattern(pattern) }}
}

func (v *tailView) askPattern(initial string) views.Effect {
	lang := v.env.Language
	help := lang.T("Enter a regular expression that matches the whole name, such as orders.* or .*[.]dlq.") + " " +
		lang.T("A matching topic that is created later is read from its beginning.")
	return views.Ask(lang.T("Topic pattern"), help, initial, func(typed string) (views.Effect, error) {
		pattern, err := reader.ParsePattern(strings.TrimSpace(typed))
		if err != nil {
			return nil, err
		}
		return v.setPattern(pattern), nil
	})
}

func (v *tailView) toggleTopic(topic string) views.Effect {
	query := v.follower.Query
	topics := slices.Clone(query.Topics)
	switch at := slices.Index(topics, topic); {
	case query.Pattern.Matches(topic):
		return views.Notice{Text: v.env.Language.Tf("%s is listed because it matches the pattern.", topic)}
	case at < 0:
		topics = append(topics, topic)
	case query.Several():
		topics = slices.Delete(topics, at, at+1)
	}
	return v.read(topics, query.Pattern)
}

// setPattern replaces the pattern, or with nil removes it. The topics that it matches need not be named any longer.
func (v *tailView) setPattern(pattern *reader.Pattern) views.Effect {
	topics := slices.DeleteFunc(slices.Clone(v.follower.Query.Topics), pattern.Matches)
	if len(topics) == 0 && pattern == nil {
		topics = []string{v.env.Session.Topic}
	}
	return v.read(topics, pattern)
}

func (v *tailView) read(topics []string, pattern *reader.Pattern) views.Effect {
	query := &v.follower.Query
	query.Topics, query.Pattern, query.Partitions = topics, pattern, nil
	v.env.Session.TailTopics, v.env.Session.TailPattern = topics, pattern
	return v.follower.Reopen()
}

// topicDecoders has the decoders of the topics that a query names, and of those that it matches and that have a chosen
// format. Under "" it has the decoder of the other topics that a pattern matches.
type topicDecoders map[string]decode.Decoder

func decodersOf(env *views.Env, query reader.Query) topicDecoders {
	decoders := topicDecoders{}
	for _, topic := range slices.AppendSeq(slices.Clone(query.Topics), maps.Keys(env.Session.Formats)) {
		if query.Has(topic) {
			decoders[topic] = env.Decoder(topic)
		}
	}
	if query.Pattern != nil {
		decoders[""] = env.Decoder("")
	}
	return decoders
}

// commonFormats returns the formats that all the topics have, and false if they differ.
func (d topicDecoders) commonFormats() (decode.Formats, bool) {
	distinct := map[decode.Formats]bool{}
	for _, decoder := range d {
		distinct[decoder.Formats] = true
	}
	if all := slices.Collect(maps.Keys(distinct)); len(all) == 1 {
		return all[0], true
	}
	return decode.Formats{}, false
}

func (d topicDecoders) haveKeySchema() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(d)), decode.Decoder.HasKeySchema)
}

// keySearch encodes a key in each topic's format. If the results differ, the spec's Key is the text as it was typed.
// It fails only if no topic can have the key.
func (d topicDecoders) keySearch(typed []byte) (filter.Spec, error) {
	keys, topics := map[string][]byte{}, slices.Sorted(maps.Keys(d))
	var failures []error
	for _, topic := range topics {
		key, err := d[topic].EncodeKey(typed)
		if err != nil {
			key, failures = nil, append(failures, err)
		}
		keys[topic] = key
	}
	differs := func(topic string) bool { return !bytes.Equal(keys[topic], keys[topics[0]]) }
	switch {
	case len(failures) == len(topics):
		return filter.Spec{}, failures[0]
	case len(failures) > 0 || slices.ContainsFunc(topics, differs):
		return filter.Spec{Key: typed, TopicKeys: keys}, nil
	}
	return filter.Spec{Key: keys[topics[0]]}, nil
}

// searchDecoding returns a function that makes a search read each topic in the formats that are chosen for it now.
// That function may be called on any goroutine.
func searchDecoding(env *views.Env, query reader.Query) func(filter.Spec) filter.Spec {
	formats, common := decodersOf(env, query).commonFormats()
	general := decode.Decoder{Formats: formats, Schemas: env.Schemas}
	own := map[string]filter.Spec{}
	for topic := range env.Session.Formats {
		if !common && query.Has(topic) {
			own[topic] = env.Decoder(topic).Search(filter.Spec{}, topic)
		}
	}
	return func(sought filter.Spec) filter.Spec {
		others := general.Search(sought, query.DecodedTopics()...)
		if common {
			return others
		}
		of := func(record *filter.Record) filter.Spec {
			if spec, found := own[record.Topic]; found {
				return spec
			}
			return others
		}
		sought.DecodeKey = func(record *filter.Record) ([]byte, error) { return of(record).DecodeKey(record) }
		sought.DecodeValue = func(record *filter.Record) ([]byte, error) { return of(record).DecodeValue(record) }
		return sought
	}
}
