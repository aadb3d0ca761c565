package command

import (
	"errors"
	"slices"
	"strings"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/journey"
	"batchscope/keymap"
	"batchscope/views"
	"batchscope/views/words/journeytext"
)

// Journey is the command that repeats a journey's search.
func Journey(env *views.Env, query journey.Query) journeytext.Command {
	config := env.Cluster.Config()
	formats, same := commonFormats(env, query.Topics)
	key, hasKey := readingOf(formats.Key, formats.KeySchema)
	value, hasValue := readingOf(formats.Value, formats.ValueSchema)
	command := journeytext.Command{
		Query: query, Profile: env.Profile, ConnectionFile: env.ConnectionFile, ReadOnly: config.ReadOnly,
		Settings: config.Settings, Key: key, Value: value, LacksFormats: !same || !hasKey || !hasValue,
		Embedded: env.Sandbox,
	}
	if !config.Settings.FromFile(settings.Bootstrap) || env.Sandbox {
		command.Brokers = env.Cluster.Address()
	}
	return command
}

// readingOf reports false for a schema that is not in a file, since no flag can name it.
func readingOf(format serde.Format, by *schema.Schema) (reading journeytext.Reading, whole bool) {
	if format != "" || by == nil {
		return journeytext.Reading{Format: string(format)}, true
	}
	if by.Ref.File == "" {
		return journeytext.Reading{}, false
	}
	return journeytext.Reading{SchemaFile: withMessage(by.Ref.File, by.Ref)}, true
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
	command := Journey(env, query)
	copied := copyLine(env, command.Line(), command.Secrets())
	if !command.LacksFormats || len(command.Line()) > longest {
		return copied
	}
	return views.All{copied, views.Notice{Level: views.Result, Text: "The copied command lacks the formats and " +
		"schema files that you chose for single topics, so it may find fewer records. To include them, press " +
		env.Key(keymap.ChooseTopic) + " and search only in topics that are read in the same way."}}
}
