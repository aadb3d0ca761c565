package reader

const (
	PageItems = pageItems
	RingItems = ringItems
	RingBytes = ringBytes
)

// Now is the window's page without the feed's pacing.
func (w *Window[T]) Now() Page[T] { return w.snapshot() }
