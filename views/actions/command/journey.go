package command

import (
	"errors"
	"slices"
	"strings"
	"time"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/journey"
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
	clients := slices.Concat(settings.ProducerCatalog, settings.ConsumerCatalog)
	leftOut = flags.connection(env, env.Cluster.Config().Settings, clients)
	return flags.with("journey", slices.Concat([]string{query.ID}, query.Topics)...), leftOut
}

// CopyJourney copies the command that repeats a journey's search.
func CopyJourney(env *views.Env, query journey.Query) views.Effect {
	if strings.ContainsRune(query.ID, 0) {
		return refuse(errors.New("the id contains a NUL byte, which a command line cannot contain"))
	}
	command, leftOut := Journey(env, query)
	return copyLine(env, command, leftOut)
}
