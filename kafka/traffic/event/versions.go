package event

// Versions is what a broker said in an ApiVersions reply. The proxy asks for it when that broker has closed a
// connection in place of a reply, which is how a broker refuses a version that it does not support.
type Versions struct {
	// Ranges are by the name of the request.
	Ranges map[string]VersionRange `json:"ranges"`
}

// VersionRange has the oldest and the newest version of a request that a broker supports.
type VersionRange struct {
	Min int16 `json:"min"`
	Max int16 `json:"max"`
}
