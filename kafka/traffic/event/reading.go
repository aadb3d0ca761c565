package event

// The names of the requests by which a consumer finds where to start.
const (
	APIOffsetFetch = "OffsetFetch"
	APIListOffsets = "ListOffsets"
)

// MostListedOffsets is how many partitions the event of an OffsetFetch or ListOffsets request, or of its reply, has.
const MostListedOffsets = 1024

// Seek is the body of an OffsetFetch or ListOffsets request.
type Seek struct {
	// Group is set in an OffsetFetch that asks for named topics of one group, as a consumer does.
	Group string `json:"group,omitempty"`
	// Latest has the partitions for which a ListOffsets asks where the log ends.
	Latest []TopicPartition `json:"latest,omitempty"`
}

// MostTransactionParts is how many a PartitionReply has. If it has that many, there may have been more.
const MostTransactionParts = 64

// TransactionPart is some of one producer's fetched records, and the marker that follows them in the same reply.
// After a producer's first part, its committed transactions are left out and its aborted ones are added up.
type TransactionPart struct {
	ProducerID int64 `json:"producer_id"`
	// Offset is that of the first record.
	Offset  int64 `json:"offset"`
	Records int   `json:"records,omitempty"`
	// Ends means that the reply has the marker, and Aborts that it is an abort.
	Ends   bool `json:"ends,omitempty"`
	Aborts bool `json:"aborts,omitempty"`
}

// IDs has the hashes of the ids in one record, such as its key and its order number.
type IDs []Hash

// FetchedIDs is the ids of one fetched record.
type FetchedIDs struct {
	Offset int64 `json:"offset"`
	IDs    IDs   `json:"ids,omitempty"`
}

// InstanceKey returns a name that all clients of one process share. If the process is not known, it returns the
// client's own name.
func (c Client) InstanceKey() Client {
	if c.PID != 0 {
		c.ID = ""
	}
	return c
}
