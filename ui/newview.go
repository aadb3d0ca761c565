package ui

import (
	"batchscope/views"
	"batchscope/views/apps"
	"batchscope/views/batch"
	"batchscope/views/batches"
	"batchscope/views/brokers"
	"batchscope/views/code"
	"batchscope/views/compare"
	"batchscope/views/compose"
	"batchscope/views/configs"
	"batchscope/views/consumers"
	"batchscope/views/difference"
	"batchscope/views/flow"
	"batchscope/views/groups"
	"batchscope/views/journey"
	"batchscope/views/partitions"
	"batchscope/views/record"
	"batchscope/views/redrive"
	"batchscope/views/room"
	"batchscope/views/sequence"
	"batchscope/views/settings"
	"batchscope/views/summary"
	"batchscope/views/systemmap"
	"batchscope/views/tail"
	"batchscope/views/topics"
	"batchscope/views/trace"
	"batchscope/views/transactions"
	"batchscope/views/wirelog"
)

// newView makes a screen's view. One that is opened by name alone gets empty arguments.
func (m *model) newView(screen views.Screen) views.View {
	switch screen := screen.(type) {
	case views.OpenLog:
		if screen.View == views.Batches {
			return batches.New(m.env, screen)
		}
		return tail.New(m.env, screen)
	case views.OpenSettings:
		if screen.ForConsumers {
			return settings.NewForConsumers(m.env, screen)
		}
		return settings.New(m.env, screen)
	case views.OpenRecord:
		return record.New(m.env, screen)
	case views.OpenDifference:
		return difference.New(m.env, screen)
	case views.OpenBatch:
		return batch.New(m.env, screen)
	case views.OpenSummary:
		return summary.New(m.env, screen)
	case views.OpenSearch:
		return tail.NewSearch(m.env, screen)
	case views.OpenExport:
		return tail.NewExport(m.env, screen)
	case views.OpenCompose:
		return compose.New(m.env, screen)
	case views.OpenTrace:
		return trace.New(m.env, screen)
	case views.OpenGroup:
		return groups.NewOne(m.env, screen)
	case views.OpenConsumers:
		return consumers.New(m.env, screen)
	case views.OpenReset:
		return groups.NewReset(m.env, screen)
	case views.OpenJourney:
		return journey.New(m.env, screen)
	case views.OpenRedrive:
		return redrive.New(m.env, screen)
	case views.OpenCode:
		return code.New(m.env, screen)
	}
	name, _ := screen.Destination()
	if name == views.Lessons {
		return m.controller.NewList()
	}
	if name == views.Room {
		return room.New(m.env, m.controller.Workshop)
	}
	if withArguments, ok := emptyArguments[name]; ok {
		return m.newView(withArguments)
	}
	return constructors[name](m.env)
}

var emptyArguments = map[views.Name]views.Screen{
	views.Tail: views.OpenLog{View: views.Tail}, views.Batches: views.OpenLog{View: views.Batches}, views.Compose: views.OpenCompose{},
	views.Consumers: views.OpenConsumers{}, views.Settings: views.OpenSettings{}, views.ConsumerSettings: views.OpenSettings{ForConsumers: true},
	views.Journey: views.OpenJourney{},
}

var constructors = map[views.Name]func(*views.Env) views.View{
	views.Apps: apps.New, views.Transactions: transactions.New, views.Flow: flow.New, views.Sequence: sequence.New, views.Topics: topics.New, views.Partitions: partitions.New, views.Groups: groups.New,
	views.Brokers: brokers.New, views.Configs: configs.New, views.Wire: wirelog.New, views.Compare: compare.New,
	views.Map: systemmap.New,
}
