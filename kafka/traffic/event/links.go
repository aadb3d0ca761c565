package event

// TopicLinks is what a sample of records has shown about which topic feeds which.
type TopicLinks struct {
	Links []TopicLink `json:"links,omitempty"`
	// Topics and Records count what was sampled. Unsampled counts the topics that were beyond the sample's limit.
	Topics    int   `json:"topics"`
	Records   int64 `json:"records"`
	Unsampled int   `json:"unsampled,omitempty"`
	// Undecided has the pairs of topics that share ids, but for which the sample does not show that one feeds the other.
	Undecided []TopicLink `json:"undecided,omitempty"`
	// Problems says which topics could not be read, and why.
	Problems []string `json:"problems,omitempty"`
}

// TopicLink says that the same ids appear in one topic and then in another. It holds none of those ids.
type TopicLink struct {
	From string `json:"from"`
	To   string `json:"to"`
	// By is where To's records have the id: "key", "header:NAME" or "value:PATH".
	By string `json:"by"`
	// Matched counts the sampled records of To that follow one of From, and Of those that could have.
	Matched int `json:"matched"`
	Of      int `json:"of"`
	// DelayMillis is the median time between the two records.
	DelayMillis int64 `json:"delay_ms"`
	// Why is set on a pair that is undecided.
	Why Doubt `json:"why,omitempty"`
}

// Doubt is the reason why two topics that share ids have no arrow. Recordings hold these words.
type Doubt string

// The doubts.
const (
	DoubtTooFew       Doubt = "too-few"
	DoubtWeakIDs      Doubt = "weak-ids"
	DoubtNotInStep    Doubt = "not-in-step"
	DoubtOrder        Doubt = "order"
	DoubtClocks       Doubt = "clocks"
	DoubtSameProducer Doubt = "same-producer"
	DoubtNoReader     Doubt = "no-reader"
	DoubtRival        Doubt = "rival"
	DoubtUncovered    Doubt = "uncovered"
)

// Sentence says it in English.
func (d Doubt) Sentence() string {
	return map[Doubt]string{
		DoubtTooFew:       "Too few records match.",
		DoubtWeakIDs:      "The ids could be the same by chance.",
		DoubtNotInStep:    "The records may only refer to each other.",
		DoubtOrder:        "The timestamps do not show which topic comes first.",
		DoubtClocks:       "The timestamps and the ids point in opposite directions.",
		DoubtSameProducer: "One producer writes to both topics.",
		DoubtNoReader:     "No known consumer has read the first topic's records.",
		DoubtRival:        "The records could also have come from another topic.",
		DoubtUncovered:    "The sample misses the time in which another topic may have had the records.",
	}[d]
}
