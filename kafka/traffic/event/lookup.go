package event

// Lookup is the body of a Metadata request.
type Lookup struct {
	// All means that it asks for every topic.
	All bool `json:"all,omitempty"`
	// Topic is the first one that it names.
	Topic string `json:"topic,omitempty"`
	// MayCreate means that it lets the broker create a missing topic, as producers do. Versions before 4 cannot say so.
	MayCreate bool `json:"may_create,omitempty"`
}
