package ledger_test

import (
	"fmt"
	"reflect"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/ledger"
)

// ranges adds up the verdicts on all instances of a program.
func ranges(snapshot ledger.Snapshot, program string) (least, most eventtest.Truth) {
	for _, c := range snapshot.Clients {
		if v := c.Verdict; c.Program == program {
			least.Duplicated, most.Duplicated = least.Duplicated+v.Duplicated.Least, most.Duplicated+v.Duplicated.Most
			least.Reordered, most.Reordered = least.Reordered+v.Reordered.Least, most.Reordered+v.Reordered.Most
			least.Lost, most.Lost = least.Lost+v.Lost.Least, most.Lost+v.Lost.Most
		}
	}
	return least, most
}

func atMost(a, b eventtest.Truth) bool {
	return a.Duplicated <= b.Duplicated && a.Reordered <= b.Reordered && a.Lost <= b.Lost
}

// checkWorld compares each program's verdict with the logs. It returns what was certain, and what was true.
func checkWorld(t *testing.T, options eventtest.WorldOptions) (certain, possible, truth eventtest.Truth) {
	t.Helper()
	world := eventtest.NewWorld(options)
	snapshot := ledger.Fold(world.Events...).Snapshot(world.Now)
	for i := range options.Acks {
		program := fmt.Sprint("service-", i)
		least, most := ranges(snapshot, program)
		logged := world.Truth(func(c event.Client) bool { return c.Program == program })
		if !atMost(least, logged) || !atMost(logged, most) {
			t.Errorf("%+v: the logs have %+v of %s, and the verdict is from %+v to %+v", options, logged, program, least, most)
		}
		certain, possible, truth = sum(certain, least), sum(possible, most), sum(truth, logged)
	}
	return certain, possible, truth
}

func sum(a, b eventtest.Truth) eventtest.Truth {
	return eventtest.Truth{Duplicated: a.Duplicated + b.Duplicated, Reordered: a.Reordered + b.Reordered, Lost: a.Lost + b.Lost}
}

func TestTheVerdictIsExactWhenBrokersAnswer(t *testing.T) {
	t.Parallel()
	var all eventtest.Truth
	for seed := range uint64(150) {
		options := eventtest.WorldOptions{Seed: seed, Steps: 300, Acks: [][]string{{"1"}, {"1", "all"}, {"1", "1", "all"}}[seed%3]}
		certain, possible, truth := checkWorld(t, options)
		// Without a retry between them, two connections may be those of two producers.
		possible.Reordered, certain.Reordered = truth.Reordered, truth.Reordered
		if certain != truth || possible != truth {
			t.Errorf("seed %d: the logs have %+v, and the verdict is from %+v to %+v", seed, truth, certain, possible)
		}
		all = sum(all, truth)
	}
	kafkatest.Equal(t, "every kind has happened often", atMost(eventtest.Truth{Duplicated: 100, Reordered: 100, Lost: 100}, all), true)
}

func TestTheVerdictsRangeHoldsTheTruthWhenBrokersAreSilent(t *testing.T) {
	t.Parallel()
	var certain, truth eventtest.Truth
	for seed := range uint64(300) {
		acks := [][]string{{"1"}, {"all", "1"}, {"0", "1", "all"}}[seed%3]
		least, _, logged := checkWorld(t, eventtest.WorldOptions{Seed: seed, Steps: 300, Acks: acks, Silent: true})
		certain, truth = sum(certain, least), sum(truth, logged)
	}
	kafkatest.Equal(t, fmt.Sprintf("a third of %+v is in %+v", truth, certain), atMost(truth, sum(certain, sum(certain, certain))), true)
}

func TestALongRunIsStillCountedWhenItsRecordsAreRetired(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		certain, _, truth := checkWorld(t, eventtest.WorldOptions{Seed: seed, Steps: 12_000, Acks: []string{"1", "all"}})
		kafkatest.Equal(t, "duplicated and lost", []int64{certain.Duplicated, certain.Lost}, []int64{truth.Duplicated, truth.Lost})
	}
}

func TestACloneOfAWorldGoesOnAsTheStateWould(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		world := eventtest.NewWorld(eventtest.WorldOptions{Seed: seed, Steps: 600, Acks: []string{"0", "1", "all"}, Silent: true})
		half := len(world.Events) / 2
		state := ledger.Fold(world.Events[:half]...)
		clone, before := state.Clone(), state.Snapshot(world.Now)
		for i := half; i < len(world.Events); i++ {
			clone.Apply(&world.Events[i])
		}
		whole := ledger.Fold(world.Events...).Snapshot(world.Now)
		kafkatest.Equal(t, "the clone", reflect.DeepEqual(clone.Snapshot(world.Now), whole), true)
		kafkatest.Equal(t, "the original", reflect.DeepEqual(state.Snapshot(world.Now), before), true)
	}
}
