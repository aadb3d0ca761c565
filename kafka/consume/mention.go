package consume

// Mention is what an export says of a batch's transaction: nothing in a committed read, where all is committed.
func (q Query) Mention(b *Batch) string {
	if !q.Uncommitted {
		return ""
	}
	return b.Outcome().String()
}
