package findings

// This file lends the advice to the delivery test, which finds the same flaws by provoking them.

// AcksAdvice says how to make a producer wait for all in-sync replicas.
func AcksAdvice(used Library) []string { return allAcks.in(used) }

// IdempotenceAdvice says how to make a producer's retries safe.
func IdempotenceAdvice(used Library) []string { return idempotence.in(used) }

// CommitOrderAdvice says how to commit a record only after its output.
func CommitOrderAdvice(used Library) []string { return commitAfterOutput.in(used) }

// RevokeAdvice says how to commit before a partition is given up.
func RevokeAdvice(used Library) []string { return commitWhenRevoked.in(used) }

// StartAdvice says how to read a partition from its start.
func StartAdvice(used Library) []string { return startAtEarliest.in(used) }

// IsolationAdvice says how to read only committed records.
func IsolationAdvice(used Library) []string { return readCommitted.in(used) }
