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
}
