package journeytext

import (
	"slices"
	"strings"
	"time"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/journey"
	"batchscope/kafka/text"
)

// Command is the command that repeats a search. A string that is "" gives no flag.
type Command struct {
	Query journey.Query
	// Profile and ConnectionFile are those that named the cluster. Brokers is needed if neither has the address.
	Profile, ConnectionFile, Brokers string
	ReadOnly                         bool
	Settings                         settings.Settings
	Key, Value                       Reading
	// LacksFormats means that some topics were decoded in a way that the flags cannot express.
	LacksFormats bool
	// Embedded means that the cluster ends with this program.
	Embedded bool
}

// Reading is how keys or values are decoded.
type Reading struct{ Format, SchemaFile string }

// Line is the command for a shell. Its time is absolute, so it covers the same records later. It has no secrets.
func (c Command) Line() string {
	from := "start"
	if !c.Query.From.IsZero() {
		from = c.Query.From.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)
	}
	var flags []string
	for _, flag := range [][2]string{
		{"--from", from},
		{"--key-schema", c.Key.SchemaFile}, {"--key-format", c.Key.Format},
		{"--schema", c.Value.SchemaFile}, {"--value-format", c.Value.Format},
		{"--profile", c.Profile}, {"-F", c.ConnectionFile}, {"-b", c.Brokers},
	} {
		if flag[1] != "" {
			flags = append(flags, flag[:]...)
		}
	}
	if c.ReadOnly {
		flags = append(flags, "--read-only")
	}
	pairs, _ := c.typed()
	for _, pair := range pairs {
		flags = append(flags, "-X", pair)
	}
	arguments := append([]string{c.Query.ID}, c.Query.Topics...)
	words := slices.Concat(arguments, flags)
	if slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		words = slices.Concat(flags, []string{"--"}, arguments)
	}
	for i, word := range words {
		words[i] = text.InShell(word)
	}
	return "batchscope journey " + strings.Join(words, " ")
}

// Secrets names the settings that were typed, and that Line leaves out.
func (c Command) Secrets() []string {
	_, secrets := c.typed()
	return secrets
}

// typed divides the typed settings that matter to a search into NAME=VALUE pairs and the names of secrets.
func (c Command) typed() (pairs, secrets []string) {
	return c.Settings.ForCommand(slices.Concat(settings.ProducerCatalog, settings.ConsumerCatalog))
}

// lacks says what the search had and Line has not, or is "".
func (c Command) lacks() string {
	var parts []string
	if secrets := c.Secrets(); len(secrets) > 0 {
		parts = append(parts, "the secret settings ("+strings.Join(secrets, ", ")+")")
	}
	if names := slices.DeleteFunc(c.Settings.FromEnvironment(), isBootstrap); len(names) > 0 {
		parts = append(parts, "the settings from environment variables ("+strings.Join(names, ", ")+")")
	}
	if c.LacksFormats {
		parts = append(parts, "the formats and schemas that were chosen for single topics")
	}
	return listOf(text.English, parts)
}

func isBootstrap(name string) bool { return name == settings.Bootstrap }
