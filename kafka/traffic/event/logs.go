package event

// LogsPoll is what the leaders of some partitions say of their logs. It is made while records that were sent with
// acks=0 or acks=1 may not have reached the followers, and it shows whether a change of leader has removed them.
type LogsPoll struct {
	// Asked is when the poll began.
	Asked      Time      `json:"asked_us"`
	Partitions []LogPoll `json:"partitions"`
}

// LogPoll is one partition of a LogsPoll.
type LogPoll struct {
	TopicPartition
	// TopicID is as in Leaders.
	TopicID string `json:"topic_id,omitempty"`
	// Leader is -1 while there is none.
	Leader int32 `json:"leader"`
	Epoch  int32 `json:"epoch"`
	// HighWatermark is -1 if the leader did not give it.
	HighWatermark int64 `json:"high_watermark"`
	// EpochEnds says where earlier epochs end in this leader's log.
	EpochEnds []EpochEnd `json:"epoch_ends,omitempty"`
}

// EpochEnd is the offset after the last record that a log has from a leader epoch or an earlier one.
type EpochEnd struct {
	Epoch  int32 `json:"epoch"`
	Offset int64 `json:"offset"`
}
