package browsing

import (
	"context"
	"maps"

	"batchscope/kafka"
	"batchscope/kafka/format/decode"
	"batchscope/kafka/journey"
	"batchscope/views"
)

// WatchJourney starts a search that decodes each topic as the user has chosen so far.
func WatchJourney(ctx context.Context, env *views.Env, query journey.Query) *kafka.Feed[journey.Journey] {
	// The session belongs to the UI's goroutine, and the search does not run there.
	formats, schemas := maps.Clone(env.Session.Formats), env.Schemas
	query.Decoder = func(topic string) decode.Decoder {
		return decode.Decoder{Formats: formats[topic], Schemas: schemas}
	}
	return journey.Watch(ctx, env.Cluster, query)
}
