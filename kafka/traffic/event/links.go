package event

// TopicLinks is what a sample of records has shown about which topic feeds which.
type TopicLinks struct {
	Links []TopicLink `json:"links,omitempty"`
	// Topics and Records count what was sampled. Unsampled counts the topics that were beyond the sample's limit.
	Topics    int   `json:"topics"`
	Records   int64 `json:"records"`
	Unsampled int   `json:"unsampled,omitempty"`
	// Undecided has the pairs of topics that share ids, but of which neither is shown to feed the other.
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
	DoubtFewReaders   Doubt = "few-readers"
	DoubtRival        Doubt = "rival"
	DoubtUncovered    Doubt = "uncovered"
)

// Reason says it in English, as a clause about the two topics. It is "" for a doubt that this version does not know.
func (d Doubt) Reason() string {
	return map[Doubt]string{
		DoubtTooFew:       "too few records match",
		DoubtWeakIDs:      "the ids could match by chance",
		DoubtNotInStep:    "the records may only refer to each other",
		DoubtOrder:        "the timestamps do not show which comes first",
		DoubtClocks:       "the timestamps contradict the ids",
		DoubtSameProducer: "one program seems to write both",
		DoubtNoReader:     "no known consumer has read the earlier records",
		DoubtFewReaders:   "one program may write both",
		DoubtRival:        "the records could have come from another topic",
		DoubtUncovered:    "the sample may have missed a topic between them",
	}[d]
}
