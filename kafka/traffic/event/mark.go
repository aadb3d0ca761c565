package event

// Mark points at the moment of a run at which its replay opens. It may be written long after that moment.
type Mark struct {
	Moment Time `json:"moment_us"`
	// Text says in a few short sentences what happened then.
	Text string `json:"text"`
	// Topic is the topic to show. InLog means that what happened shows in its log, and not in the clients' requests.
	Topic string `json:"topic,omitempty"`
	InLog bool   `json:"in_log,omitempty"`
}
