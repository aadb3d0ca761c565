package command

import (
	"errors"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/journey"
	"batchscope/keymap"
	"batchscope/views"
)

// Journey is the command that repeats a journey's search. Its time is absolute, so it covers the same records later.
// leftOut names the secret settings that it lacks.
func Journey(env *views.Env, query journey.Query) (command string, leftOut []string) {
	from := "start"
	if !query.From.IsZero() {
		from = query.From.UTC().Format(time.RFC3339Nano)
	}
	var flags line
	flags.add("--from", from)
	formats, _ := commonFormats(env, query.Topics)
	flags.reading("--key-format", "--key-schema", formats.Key, formats.KeySchema)
	flags.reading("--value-format", "--schema", formats.Value, formats.ValueSchema)
	clients := slices.Concat(settings.ProducerCatalog, settings.ConsumerCatalog)
	leftOut = flags.connection(env, env.Cluster.Config().Settings, clients)
	return flags.with("journey", slices.Concat([]string{query.ID}, query.Topics)...), leftOut
}

// commonFormats are those that the user has chosen for each of some topics, since a flag applies to them all.
// It reports false if the choices differ. No topics stands for all, of which most have no chosen format.
func commonFormats(env *views.Env, topics []string) (common decode.Formats, same bool) {
	chosen := env.Session.Formats
	if len(topics) > 0 {
		common = chosen[topics[0]]
	} else {
		for topic := range chosen {
			topics = append(topics, topic)
		}
	}
	if slices.ContainsFunc(topics, func(topic string) bool { return chosen[topic] != common }) {
		return decode.Formats{}, false
	}
	return common, true
}

// CopyJourney copies the command that repeats a journey's search.
func CopyJourney(env *views.Env, query journey.Query) views.Effect {
	if strings.ContainsRune(query.ID, 0) {
		return refuse(errors.New("the id contains a NUL byte, which a command line cannot contain"))
	}
	command, leftOut := Journey(env, query)
	copied := copyLine(env, command, leftOut)
	if _, same := commonFormats(env, query.Topics); same || len(command) > longest {
		return copied
	}
	return views.All{copied, views.Notice{Level: views.Result, Text: "The copied command lacks the formats and " +
		"schema files that you chose for single topics, so it may find fewer records. To include them, press " +
		env.Key(keymap.ChooseTopic) + " and search only in topics that are read in the same way."}}
}
