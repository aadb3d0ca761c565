package company

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/members"
)

const shippingGroup = "shipping"

// shipment is what shipping writes for an order that has been paid.
type shipment struct {
	ID        string `json:"id"`
	OrderID   string `json:"order_id"`
	PaymentID string `json:"payment_id,omitempty"`
}

// shipping sends a parcel for each payment of an order. The till's payments name no order, and have no output.
type shipping struct{ first *opening }

func (s shipping) service() *members.Service { return &members.Service{Handle: s.handle} }

func (s shipping) handle(record *kgo.Record) *kgo.Record {
	paid := readInput(record)
	order := paid.idField("order_id")
	if order == "" {
		return nil
	}
	s.first.finish(order)
	parcel := shipment{ID: derivedID("parcel", order), OrderID: order, PaymentID: paid.idField("id")}
	return paid.result(shipments, parcel.ID, encode(parcel))
}
