package delivery

// flaw is the cause of a failed scenario, as far as the scenario shows it.
type flaw int

const (
	// commitsBeforeOutput: a commit passed inputs whose outputs had not been acknowledged.
	commitsBeforeOutput flaw = iota + 1
	// commitsBeforeWork is the same for a service whose work is done outside Kafka.
	commitsBeforeWork
	// noFlush: the service committed and exited on SIGTERM while outputs were unsent.
	noFlush
	// ignoresSendErrors: it committed past an output that the broker had refused.
	ignoresSendErrors
	// weakAcks: it committed past outputs that only the leader had.
	weakAcks
	// noIdempotence: a retry stored an output twice.
	noIdempotence
	// noTransaction: it did inputs again after a crash or a pause, since outputs and offsets are stored separately.
	noTransaction
	// repeatsWork is the same for a service whose work is done outside Kafka.
	repeatsWork
	// unfenced: it uses transactions, but an instance that had lost its partitions could still commit one.
	unfenced
	// noCommitOnRevoke: it did inputs again after a rebalance.
	noCommitOnRevoke
	// readsAborted: it did inputs of an aborted transaction.
	readsAborted
	// startsAtEnd: it skipped inputs because it had no committed offset.
	startsAtEnd
	// stopsAtBadRecord: it never got past a record that it could not parse.
	stopsAtBadRecord
	// dropsBatchOfBadRecord: it skipped good records together with one that it could not parse.
	dropsBatchOfBadRecord
	// doesNotRecover: it stayed alive or kept exiting, and did not take up its inputs again.
	doesNotRecover
)
