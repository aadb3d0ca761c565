package partitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"batchscope/kafka"
	"batchscope/kafka/admin/topics"
	"batchscope/kafka/partition"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/views"
	"batchscope/views/actions/topicadmin"
	"batchscope/views/words/report"
)

func (v *view) askGrowth(topic kafka.Topic) views.Effect {
	if err := topics.CheckNotInternal(topic); err != nil {
		return views.Fail(err)
	}
	const sampled = 2000
	help := "The new total. " + topic.Name + " has " + text.Count(topic.Count()) + ". You will first see how many keys would move."
	return views.Ask("Partitions", help, "", func(typed string) (views.Effect, error) {
		total, err := topicadmin.ParsePartitionCount(typed, topic.Count()+1)
		if err != nil {
			return nil, err
		}
		return views.Await(v.ctx, func() string {
			hashStats, err := reader.KeyHashStats(v.ctx, v.env.Cluster, topic.Name, sampled)
			return movingKeys(hashStats, err, topic.Count(), total)
		}, func(moving string) views.Effect {
			title, detail := fmt.Sprintf("Go from %d to %d partitions", topic.Count(), total), moving+" Partitions cannot be taken away again."
			grow := func() views.Effect {
				done := topicadmin.Done(topic.Name + " has " + text.Plural(total, "partition") + ".")
				return topicadmin.Change(v.env, done, func(ctx context.Context) error { return topics.Grow(ctx, v.env.Cluster, topic.Name, total) }, nil)
			}
			// A lesson's topic has a random name, and is thrown away.
			if v.env.Session.IsLessonTopic(topic.Name) {
				return views.Confirm{Question: title + "?", Detail: detail, Yes: grow}
			}
			return views.ConfirmByName(title, detail, topic.Name, grow)
		}), nil
	})
}

func movingKeys(hashStats partition.HashStats, err error, from, to int32) string {
	hash := partition.Murmur2
	if dominant, found := hashStats.Dominant(hash); found {
		hash = dominant
	}
	words := fmt.Sprintf("%s of %s would go to another partition under %s, so their new records can be read before their old ones.",
		text.Count(hashStats.Moving(hash, from, to)), text.Plural(hashStats.Keys, "recent key"), hash)
	switch {
	case err != nil && hashStats.Keys == 0:
		return "How many keys would move is not known: " + kafka.Brief(err) + "."
	case err != nil:
		return words + " Some partitions could not be read."
	case hashStats.Keys == 0:
		return "The latest records have no keys, so none would move."
	}
	return words
}

func (v *view) askDeletion(at kafka.TopicPartition) views.Effect {
	const help = "The oldest records go, up to an offset, a time such as -2h, or end for all. What stands there is kept."
	modes := []views.Mode{{Name: fmt.Sprintf("only p%d", at.Partition), Help: help}, {Name: "every partition", Help: help}}
	return views.Prompt{Title: "Delete records before", Modes: modes, Submit: func(typed string, mode int) (views.Effect, error) {
		target, err := report.ParseTarget(typed, time.Now())
		if err != nil || target.By != nil {
			return nil, cmp.Or(err, errors.New("give an offset, a time with its unit, or end"))
		}
		return views.Try(v.ctx, func() (topics.Deletion, error) {
			return topics.PlanDeletion(v.ctx, v.env.Cluster, v.name, func(partition int32) bool { return mode > 0 || partition == at.Partition }, target)
		}, v.confirmDeletion), nil
	}}
}

func (v *view) confirmDeletion(deletion topics.Deletion) views.Effect {
	if deletion.Offsets == 0 {
		return views.Notice{Text: "No record lies before that, so nothing was deleted."}
	}
	what := text.Plural(deletion.Offsets, "offset") + " in " + text.Plural(len(deletion.Before), "partition") + " of " + v.name
	return views.ConfirmByName("Delete records", what+" go for good, whether or not every group has read them.", v.name, func() views.Effect {
		return topicadmin.Change(v.env, topicadmin.Done("Deleted "+what+"."), func(ctx context.Context) error { return deletion.Apply(ctx, v.env.Cluster) }, nil)
	})
}
