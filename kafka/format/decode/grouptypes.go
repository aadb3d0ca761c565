package decode

var (
	groupKey  = []member{field("group", keyText)}
	memberKey = []member{field("group", keyText), field("member", keyText)}

	texts, partitions = listOf(text), field("partitions", listOf(int32s))
	namesAndValues    = listOf(structOf(field("key", text), field("value", text)))
	targetEpochValue  = structOf(field("epoch", int32s), tagged(0, "assigned_at", moment))
	memberEpoch       = field("epoch", int32s)
	previousEpoch     = field("previous_epoch", int32s)

	byTopicID     = listOf(structOf(field("topic_id", topicID), partitions))
	byTopic       = listOf(structOf(field("topic_id", topicID), field("topic", text), partitions))
	tasks         = listOf(structOf(field("subtopology", text), partitions, tagged(0, "assignment_epochs", listOf(int32s))))
	streamsTopics = listOf(structOf(field("topic", text), field("partitions", int32s), field("replicas", int16s), field("configs", namesAndValues)))
)

// groupTypes has the records of share groups (KIP-932) and Streams groups (KIP-1071) in __consumer_offsets.
var groupTypes = map[int16]recordType{
	10: {"share member", memberKey, structOf(field("rack", text), field("client_id", text), field("host", text), field("topics", texts))},
	11: {"share group epoch", groupKey, structOf(field("epoch", int32s), field("metadata_hash", int64s))},
	12: {"share target epoch", groupKey, targetEpochValue},
	13: {"share target assignment", memberKey, structOf(field("assigned", byTopicID))},
	14: {"share current assignment", memberKey, structOf(memberEpoch, previousEpoch, field("state", state(map[int8]string{0: "stable"})), field("assigned", byTopicID))},
	15: {"share group partitions", groupKey, structOf(field("initializing", byTopic), field("initialized", byTopic),
		field("deleting", listOf(structOf(field("topic_id", topicID), field("topic", text)))))},

	17: {"streams group epoch", groupKey, structOf(field("epoch", int32s), field("metadata_hash", int64s),
		tagged(0, "validated_topology_epoch", int32s), tagged(1, "assignment_configs", namesAndValues),
		tagged(2, "stored_description_epoch", int32s), tagged(3, "failed_description_epoch", int32s))},
	19: {"streams member", memberKey, structOf(field("instance_id", text), field("rack", text), field("client_id", text), field("host", text),
		field("rebalance_timeout_ms", int32s), field("topology_epoch", int32s), field("process_id", text),
		field("endpoint", nullable(structOf(field("host", text), field("port", uint16s)))), field("client_tags", namesAndValues))},
	20: {"streams target epoch", groupKey, targetEpochValue},
	21: {"streams target assignment", memberKey, structOf(field("active", tasks), field("standby", tasks), field("warmup", tasks))},
	22: {"streams current assignment", memberKey, structOf(memberEpoch, previousEpoch,
		field("state", state(map[int8]string{1: "stable", 2: "unrevoked tasks", 3: "unreleased tasks"})),
		field("active", tasks), field("standby", tasks), field("warmup", tasks),
		field("revoking_active", tasks), field("revoking_standby", tasks), field("revoking_warmup", tasks))},
	23: {"streams topology", groupKey, structOf(field("epoch", int32s), field("subtopologies", listOf(structOf(
		field("subtopology", text), field("source_topics", texts), field("source_patterns", texts), field("changelog_topics", streamsTopics),
		field("repartition_sinks", texts), field("repartition_sources", streamsTopics),
		field("copartition_groups", listOf(structOf(
			field("source_topics", listOf(int16s)), field("source_patterns", listOf(int16s)), field("repartition_sources", listOf(int16s))))),
	))))},
}

var (
	sharePartitionKey = []member{field("group", keyText), field("topic_id", topicID), field("partition", int32s)}
	deliveries        = field("batches", listOf(structOf(field("first_offset", int64s), field("last_offset", int64s),
		field("state", state(map[int8]string{0: "available", 1: "acquired", 2: "acknowledged", 4: "archived"})), field("delivery_count", int16s))))
	deliveriesComplete = tagged(0, "deliveries_complete", int32s)
)

// shareStateTypes has the records of __share_group_state.
var shareStateTypes = map[int16]recordType{
	0: {"share snapshot", sharePartitionKey, structOf(field("snapshot_epoch", int32s), field("state_epoch", int32s), field("leader_epoch", int32s),
		field("start_offset", int64s), field("created_at", moment), field("written_at", moment), deliveries, deliveriesComplete)},
	1: {"share update", sharePartitionKey, structOf(field("snapshot_epoch", int32s), field("leader_epoch", int32s),
		field("start_offset", int64s), deliveries, deliveriesComplete)},
}
