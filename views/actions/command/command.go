package command

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"batchscope/kafka"
	"batchscope/kafka/batch"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/text"
	"batchscope/state/storage"
	"batchscope/views"
)

// Linux limits one argument to 128 KiB.
const longest = 100 << 10

// CopyRecord copies the command that prints one record.
func CopyRecord(env *views.Env, tp kafka.TopicPartition, offset int64) views.Effect {
	var flags line
	flags.add("--partition", fmt.Sprint(tp.Partition), "--from", fmt.Sprint(offset), "--until", fmt.Sprint(offset+1), "--json")
	formats := env.Session.Formats[tp.Topic]
	flags.reading("--key-format", "--key-schema", formats.Key, formats.KeySchema)
	flags.reading("--value-format", "--schema", formats.Value, formats.ValueSchema)
	return flags.copyReading(env, env.Session.Uncommitted, tp.Topic)
}

// CopySearch copies the command that prints a search's hits. typedKey is the text that the key was found by, if it is a key's search.
func CopySearch(env *views.Env, search views.OpenSearch, typedKey string) views.Effect {
	var flags line
	for _, partition := range search.Query.Partitions {
		flags.add("--partition", fmt.Sprint(partition))
	}
	flags.addIfSet("--topic-pattern", search.Query.Pattern.String())
	spec, formats := search.Filter, env.Session.Formats[env.Session.LeadTopic(search.Query)]
	if strings.ContainsRune(spec.Text+spec.JQ, 0) {
		return refuse(errors.New("the search contains a NUL byte, which a command line cannot contain"))
	}
	if spec.TopicKeys != nil {
		return refuse(errors.New("the topics have different key formats, and consume takes only one"))
	}
	flags.addIfSet("--grep", spec.Text)
	flags.addIfSet("--filter", spec.JQ)
	if spec.Key != nil {
		// A schema can take long to encode, and need not give the same bytes.
		if again, _ := formats.Key.Encode([]byte(typedKey)); formats.KeySchema != nil || !bytes.Equal(again, spec.Key) || strings.ContainsRune(typedKey, 0) {
			typedKey, formats.Key, formats.KeySchema = base64.StdEncoding.EncodeToString(spec.Key), serde.Base64, nil
		}
		flags.add("--key", typedKey)
	}
	flags.reading("--key-format", "--key-schema", formats.Key, formats.KeySchema)
	flags.reading("--value-format", "--schema", formats.Value, formats.ValueSchema)
	return flags.copyReading(env, search.Query.Uncommitted, search.Query.Topics...)
}

func (l *line) reading(formatFlag, schemaFlag string, format serde.Format, by *schema.Schema) {
	if format == "" && by != nil && by.Ref.File != "" {
		l.add(schemaFlag, withMessage(by.Ref.File, by.Ref))
	}
	l.addIfSet(formatFlag, string(format))
}

func withMessage(name string, ref schema.Ref) string {
	return strings.TrimSuffix(name+"#"+ref.Message, "#")
}

func (l line) copyReading(env *views.Env, uncommitted bool, topics ...string) views.Effect {
	chosen := env.Cluster.Config().Settings
	leftOut := l.connection(env, chosen, slices.Concat(settings.ProducerCatalog, settings.ConsumerCatalog))
	if uncommitted {
		l.add("-X", settings.Isolation+"=read_uncommitted")
	} else if chosen.Uncommitted() {
		l.add("-X", settings.Isolation+"=read_committed")
	}
	return copyLine(env, l.with("consume", topics...), leftOut)
}

// Draft is the composer's record. Key and Value are its fields once serialized, for those that no flag can give as they are typed.
type Draft struct {
	Typed      storage.Draft
	Key, Value []byte
	Headers    []batch.Header
	Partition  *int32
}

// CopyDraft copies the command that sends a draft, with the producer's present settings.
func CopyDraft(env *views.Env, d Draft) views.Effect {
	var flags line
	err := errors.Join(flags.field("key", "key-", d.Typed.Key, d.Key, d.Typed.Templated), flags.field("value", "", d.Typed.Value, d.Value, d.Typed.Templated))
	if d.Typed.Value.Null {
		flags.add("--tombstone")
	}
	for _, header := range d.Headers {
		switch {
		case strings.ContainsAny(header.Key, "=\x00") || bytes.IndexByte(header.Value, 0) >= 0:
			err = fmt.Errorf("the header %q cannot be written with -H; "+
				"send the record, then save it from Tail and use produce --input", header.Key)
		case header.Value == nil:
			flags.add("-H", header.Key)
		default:
			flags.add("-H", header.Key+"="+string(header.Value))
		}
	}
	if err != nil {
		return refuse(err)
	}
	if d.Typed.Templated {
		flags.add("--template")
	}
	if d.Partition != nil {
		flags.add("--partition", fmt.Sprint(*d.Partition))
	}
	if when := strings.TrimSpace(d.Typed.Time); when != "now" {
		flags.addIfSet("--timestamp", when)
	}
	leftOut := flags.connection(env, env.Producer.Settings(), settings.ConsumerCatalog)
	return copyLine(env, flags.with("produce", d.Typed.Topic), leftOut)
}

func (l *line) field(name, prefix string, typed storage.Field, serialized []byte, templated bool) error {
	switch ref := typed.Schema; {
	case typed.Null:
	case bytes.IndexByte(typed.Text, 0) >= 0 || ref != (schema.Ref{}) && ref.File == "" && ref.Subject == "":
		if templated {
			return fmt.Errorf("the %s must be passed as base64, so it cannot be a template", name)
		}
		l.add("--"+name, base64.StdEncoding.EncodeToString(serialized), "--"+name+"-format", string(serde.Base64))
	case ref.File != "":
		l.add("--"+name, string(typed.Text), "--"+prefix+"schema", withMessage(ref.File, ref))
	case ref.Subject != "":
		l.add("--"+name, string(typed.Text), "--"+prefix+"subject", withMessage(ref.Subject, ref))
		if ref.Version != 0 {
			l.add("--"+prefix+"subject-version", fmt.Sprint(ref.Version))
		}
	default:
		l.add("--"+name, string(typed.Text))
		if typed.Format != serde.String {
			l.addIfSet("--"+name+"-format", string(typed.Format))
		}
	}
	return nil
}

// connection names the cluster as it was named to this run. It gives the secret settings that were typed, which it leaves out.
func (l *line) connection(env *views.Env, chosen settings.Settings, needless []settings.Setting) (leftOut []string) {
	l.addIfSet("--profile", env.Profile)
	l.addIfSet("-F", env.ConnectionFile)
	if !chosen.FromFile(settings.Bootstrap) || env.Sandbox {
		l.add("-b", env.Cluster.Address())
	}
	if env.Cluster.Config().ReadOnly {
		l.add("--read-only")
	}
	pairs, leftOut := chosen.ForCommand(needless)
	for _, pair := range pairs {
		l.add("-X", pair)
	}
	return leftOut
}

func refuse(why error) views.Effect { return views.Fail(fmt.Errorf("no command was copied: %w", why)) }

func copyLine(env *views.Env, command string, leftOut []string) views.Effect {
	if len(command) > longest {
		return refuse(errors.New("the command would exceed " + text.Size(longest)))
	}
	said := "Asked the terminal to copy the command"
	if len(leftOut) > 0 {
		said += ", without the secret " + strings.Join(leftOut, " and ")
	}
	if env.Sandbox {
		said += ", which works while this cluster is running"
	}
	return views.All{views.Copy{Text: command}, views.Notice{Text: said + ": " + command}}
}
