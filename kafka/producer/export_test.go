package producer

import "context"

// SendOne looks at the topic afresh, sends a message and waits for its receipt. It does not cut the linger short.
func (p *Producer) SendOne(ctx context.Context, m *Message) Receipt {
	receipts := make(chan Receipt, 1)
	err := p.Prepare(ctx, m.Topic)
	if err == nil {
		err = p.Send(ctx, m, func(receipt Receipt) { receipts <- receipt })
	}
	if err != nil {
		return Refusal(m, err)
	}
	return <-receipts
}
