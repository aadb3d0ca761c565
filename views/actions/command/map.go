package command

import (
	"slices"

	"batchscope/kafka/config/settings"
	"batchscope/views"
)

// CopyMap copies the command that prints the map, with or without the inferred arrows.
func CopyMap(env *views.Env, inferred bool) views.Effect {
	var flags line
	if inferred {
		flags.add("--infer")
	}
	needless := slices.Concat(settings.ProducerCatalog, settings.ConsumerCatalog)
	leftOut := flags.connection(env, env.Cluster.Config().Settings, needless)
	return copyLine(env, flags.with("map"), leftOut)
}
