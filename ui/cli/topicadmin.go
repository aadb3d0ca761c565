package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"batchscope/kafka"
	"batchscope/kafka/admin/topics"
	"batchscope/kafka/text"
	"batchscope/views/words/report"
)

func parseConfigs(pairs []string) (map[string]string, error) {
	configs := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if !ok || name == "" {
			return nil, badFlag("topic-config", fmt.Errorf("%q is not name=value", pair))
		}
		if isBlank(value) {
			return nil, badFlag("topic-config", fmt.Errorf("the value of %s is empty. %s", name, unsetVariableHint))
		}
		configs[name] = value
	}
	return configs, nil
}

func (s *shared) checkPartitions(count int32) error {
	if s.given("partitions") && (count < 1 || count > topics.MostPartitions) {
		return badFlag("partitions", fmt.Errorf("give a number from 1 to %s", text.Count(topics.MostPartitions)))
	}
	return nil
}

func (s *shared) createTopicCommand() *cobra.Command {
	var topic topics.NewTopic
	var pairs []string
	var ifNotExists bool
	command := &cobra.Command{
		Use: "create NAME", Short: "Create a topic, and wait until it can be used", Args: needs("NAME"),
		Example: "  batchscope topics create events -b localhost:19092 --partitions 6 --topic-config cleanup.policy=compact",
		RunE: s.action(func(ctx context.Context, args []string) (err error) {
			topic.Name, topic.Partitions, topic.Replicas = args[0], cmp.Or(topic.Partitions, topics.BrokerDefault), cmp.Or(topic.Replicas, topics.BrokerDefault)
			if s.given("replicas") && topic.Replicas < 1 {
				return badFlag("replicas", errors.New("give a number from 1 up"))
			}
			if err := topics.CheckName(topic.Name); err != nil {
				return usageError{err}
			}
			topic.Configs, err = parseConfigs(pairs)
			if err = cmp.Or(err, s.checkPartitions(topic.Partitions)); err != nil {
				return err
			}
			return s.onClusterDo(func(cluster *kafka.Cluster) error { return s.createTopic(ctx, cluster, topic, ifNotExists) })
		}),
	}
	flags := command.Flags()
	flags.Int32Var(&topic.Partitions, "partitions", 0, "give it `N` partitions (default: the broker's)")
	flags.Int16Var(&topic.Replicas, "replicas", 0, "keep `N` replicas of each (default: the broker's)")
	flags.StringArrayVar(&pairs, "topic-config", nil, "a config of the topic, as `name=value`; repeats")
	flags.BoolVar(&ifNotExists, "if-not-exists", false, "leave a topic of that name as it is, and exit 0")
	return command
}

func (s *shared) createTopic(ctx context.Context, cluster *kafka.Cluster, wanted topics.NewTopic, ifNotExists bool) error {
	err := topics.Create(ctx, cluster, wanted)
	existed := topics.IsExisting(err)
	if existed && !ifNotExists {
		return &kafka.Problem{What: fmt.Sprintf("topic %q exists already", wanted.Name), Try: "--if-not-exists accepts that"}
	} else if err != nil && !existed {
		return err
	}
	topic, err := cluster.Topic(ctx, wanted.Name)
	if err != nil {
		return fmt.Errorf("the topic is there, and cannot be described: %w", err)
	}
	words := "Created topic %s, with %s and %s of each."
	if existed {
		words = "Topic %s exists already, with %s and %s of each."
	}
	return s.printChange(change{Topic: topic.Name, Action: "create", Done: !existed, Text: fmt.Sprintf(words, topic.Name, text.Plural(topic.Count(), "partition"), text.Plural(topic.Replicas(), "replica"))})
}

func (s *shared) deleteTopicCommand() *cobra.Command {
	var yes, ifExists bool
	command := &cobra.Command{
		Use: "delete TOPIC", Short: "Delete a topic with all its records", Args: needs("TOPIC"),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return s.onClusterDo(func(cluster *kafka.Cluster) error { return s.deleteTopic(ctx, cluster, args[0], yes, ifExists) })
		}),
	}
	declareYes(command, &yes)
	command.Flags().BoolVar(&ifExists, "if-exists", false, "exit 0 if there is no such topic")
	return command
}

func (s *shared) deleteTopic(ctx context.Context, cluster *kafka.Cluster, name string, yes, ifExists bool) error {
	topic, err := cluster.Topic(ctx, name)
	switch {
	case kafka.IsUnknownTopic(err) && ifExists:
		return s.printChange(change{Topic: name, Action: "delete", Text: "There is no topic " + name + "."})
	case err != nil:
		return err
	case topic.Internal:
		return fmt.Errorf("%s is not deleted: Kafka keeps its own state in it", name)
	}
	what := fmt.Sprintf("topic %s, with all records in its %s and the groups' commits on it", name, text.Plural(topic.Count(), "partition"))
	return s.perform(cluster, yes, step{change{Topic: name, Action: "delete"}, "delete " + what, "Deleted " + what, func() error { return topics.Delete(ctx, cluster, name) }})
}

type alterFlags struct {
	partitions   int32
	set, remove  []string
	deleteBefore string
	trimmed      []int32
	yes          bool
}

func (s *shared) alterTopicCommand() *cobra.Command {
	var f alterFlags
	command := &cobra.Command{
		Use: "alter TOPIC", Short: "Change a topic's configs, add partitions, or delete its oldest records", Args: needs("TOPIC"),
		Long:    "Changes the configs, then adds partitions, then deletes records, and stops at the first that fails.\n\n" + timeHelp,
		Example: "  batchscope topics alter playground -b localhost:19092 --partitions 6 --topic-config retention.ms=3600000 --yes",
		RunE:    s.action(func(ctx context.Context, args []string) error { return s.runAlter(ctx, args[0], f) }),
	}
	flags := command.Flags()
	flags.Int32Var(&f.partitions, "partitions", 0, "raise the partitions to `N` in all")
	flags.StringArrayVar(&f.set, "topic-config", nil, "set a config, as `name=value`; repeats")
	flags.StringArrayVar(&f.remove, "remove-config", nil, "take the topic's own config of this `NAME` away; repeats")
	flags.StringVar(&f.deleteBefore, "delete-before", "", "in each partition, delete the records before `OFFSET|TIME|end`")
	flags.Int32SliceVar(&f.trimmed, "partition", nil, "with --delete-before, delete only in partition `N`; repeats")
	declareYes(command, &f.yes)
	return command
}

func (s *shared) runAlter(ctx context.Context, name string, f alterFlags) error {
	set, err := parseConfigs(f.set)
	if err = cmp.Or(err, s.checkPartitions(f.partitions)); err != nil {
		return err
	}
	configs := map[string]*string{}
	for _, config := range f.remove {
		configs[config] = nil
	}
	for config, value := range set {
		if _, removed := configs[config]; removed {
			return misuse(config + " is given to both --topic-config and --remove-config")
		}
		configs[config] = &value
	}
	var before *kafka.Target
	if s.given("delete-before") {
		if err := checkTimeUnit("delete-before", f.deleteBefore); err != nil {
			return err
		}
		target, err := report.ParseTarget(f.deleteBefore, time.Now())
		if err != nil || target.By != nil {
			return badFlag("delete-before", errors.New("give an offset, end, or a time such as "+text.TimeForms))
		}
		before = &target
	}
	if before == nil && len(f.trimmed) > 0 {
		return misuse("--partition goes with --delete-before. To add partitions, use --partitions")
	}
	if len(configs) == 0 && f.partitions == 0 && before == nil {
		return misuse("there is nothing to change: give --partitions, --topic-config, --remove-config or --delete-before")
	}
	return s.onClusterDo(func(cluster *kafka.Cluster) error {
		steps, err := planAlter(ctx, cluster, name, configs, f, before)
		if err != nil {
			return err
		}
		return s.perform(cluster, f.yes, steps...)
	})
}

func planAlter(ctx context.Context, cluster *kafka.Cluster, name string, configs map[string]*string, f alterFlags, before *kafka.Target) (steps []step, err error) {
	partitions := f.partitions
	topic, err := cluster.Topic(ctx, name)
	if err != nil {
		return nil, err
	}
	if len(configs) > 0 {
		// Changing configs takes another right than reading them, so the old values may not be known.
		old, _ := topics.Configs(ctx, cluster, name)
		for config, value := range configs {
			// A broker takes the removal of a config that does not exist.
			if value == nil && len(old) > 0 && !slices.ContainsFunc(old, func(c topics.Config) bool { return c.Name == config }) {
				return nil, fmt.Errorf("nothing was changed: %s has no config %q. `batchscope topics describe` lists its own", name, config)
			}
		}
		what := describeConfigChanges(old, configs) + " in " + name
		steps = append(steps, step{change{Topic: name, Action: "configs"}, "set " + what, "Set " + what, func() error {
			err := topics.SetConfigs(ctx, cluster, name, configs)
			if err == nil {
				topics.AwaitConfigs(ctx, cluster, name, old)
			}
			return err
		}})
	}
	switch what := fmt.Sprintf("the partitions of %s from %d to %d. Most keys then go to another partition than before", name, topic.Count(), partitions); {
	case partitions == 0 || partitions == topic.Count():
	case topic.Internal:
		return nil, fmt.Errorf("nothing was changed: %w", topics.CheckNotInternal(topic))
	case partitions < topic.Count():
		return nil, fmt.Errorf("nothing was changed: %s has %d partitions, and Kafka cannot take any away", name, topic.Count())
	default:
		steps = append(steps, step{change{Topic: name, Action: "partitions"}, "raise " + what, "Raised " + what, func() error { return topics.Grow(ctx, cluster, name, partitions) }})
	}
	if before == nil {
		return steps, nil
	}
	for _, partition := range f.trimmed {
		if err := topic.CheckPartition(partition); err != nil {
			return nil, fmt.Errorf("nothing was changed: %w", err)
		}
	}
	chosen := func(partition int32) bool { return len(f.trimmed) == 0 || slices.Contains(f.trimmed, partition) }
	deletion, err := topics.PlanDeletion(ctx, cluster, name, chosen, *before)
	if deletion.Offsets > 0 {
		what := fmt.Sprintf("the oldest %s in %s of %s", text.Plural(deletion.Offsets, "offset"), text.Plural(len(deletion.Before), "partition"), name)
		steps = append(steps, step{change{Topic: name, Action: "delete-records"}, "delete " + what, "Deleted " + what, func() error { return deletion.Apply(ctx, cluster) }})
	}
	return steps, err
}

func describeConfigChanges(old []topics.Config, configs map[string]*string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		word := name + " to " + *cmp.Or(configs[name], new("its default"))
		if at := slices.IndexFunc(old, func(c topics.Config) bool { return c.Name == name }); at >= 0 && !old[at].Hidden {
			word += " (from " + old[at].Value + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}
