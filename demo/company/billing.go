package company

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/members"
)

const billingGroup = "billing"

const (
	retryHeader = "retry-count"
	mostRetries = 2
	retryDelay  = 2 * time.Second
)

const (
	defaultCurrency = "EUR"
	// defaultTotal is charged for an order that names none.
	defaultTotal = 10
	// busyBank, in an order's bank field, makes its first try fail.
	busyBank = "busy"
	example  = `{"id":"my-order","total":12.5}`
)

var currencies = []string{defaultCurrency, "USD", "GBP", "RUB", "CHF", "CNY", "JPY", "INR", "BRL", "CAD", "AUD"}

// payment is what billing writes for an order that it has charged.
type payment struct {
	ID       string  `json:"id"`
	OrderID  string  `json:"order_id"`
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

// refusal is why an order was not charged. The reason says what to send instead.
type refusal struct {
	reason string
	// passing means that a later try may succeed.
	passing bool
}

// billing turns each order into a payment, a retry or a dead letter.
type billing struct{ first *opening }

func (b billing) service() *members.Service {
	return &members.Service{Handle: b.handle, RetryTopic: retries, Due: b.due}
}

// due is when a retry is made. None waits during the first orders, since the start would take that much longer.
// Nor does a record with a time in the future, which would hold up all that follow it.
func (b billing) due(retry *kgo.Record) time.Time {
	if !b.first.isOver() || retry.Timestamp.After(time.Now()) {
		return time.Time{}
	}
	return retry.Timestamp.Add(retryDelay)
}

func (b billing) handle(record *kgo.Record) *kgo.Record {
	order := readInput(record)
	// A count that is no number is 0.
	retried, _ := strconv.Atoi(header(record, retryHeader))
	retried = max(retried, 0)
	paid, refused := charge(order, retried)
	switch {
	case refused == nil:
		return order.result(payments, paid.ID, encode(paid))
	case refused.passing && retried < mostRetries && sizeOf(record) <= largestCopy:
		count := kgo.RecordHeader{Key: retryHeader, Value: []byte(strconv.Itoa(retried + 1))}
		return copyOf(order, retries, append(origin(record, retryPrefix), count)...)
	default:
		b.first.finish(order.correlationID())
		return deadLetter(order, refused.reason)
	}
}

// charge accepts any JSON object that does not contradict being an order, and fills in what it lacks.
func charge(order input, retried int) (payment, *refusal) {
	switch {
	case len(order.Value) == 0:
		return payment{}, &refusal{reason: "the record has no value; send an order such as " + example}
	case order.fields == nil:
		return payment{}, &refusal{reason: "the value is not a JSON object; send an order such as " + example}
	}
	total := cmp.Or(strings.TrimSpace(order.field("total")), strconv.Itoa(defaultTotal))
	amount, err := strconv.ParseFloat(total, 64)
	currency := cmp.Or(strings.ToUpper(strings.TrimSpace(order.field("currency"))), defaultCurrency)
	switch {
	case err != nil || math.IsNaN(amount) || math.IsInf(amount, 0):
		return payment{}, &refusal{reason: fmt.Sprintf("the total %.40s is not a number; use one such as 12.5", total)}
	case amount < 0:
		return payment{}, &refusal{reason: fmt.Sprintf("the total %.40s is negative; use 0 or more", total)}
	case !slices.Contains(currencies, currency):
		// Billing tries again, since it may get an exchange rate for the currency in the meantime.
		return payment{}, &refusal{fmt.Sprintf("unknown currency %.40s; use EUR, USD or GBP", currency), true}
	case order.field("bank") == busyBank && retried == 0:
		return payment{}, &refusal{"the bank is busy; send the order again without its bank field", true}
	}
	id := cmp.Or(order.idField("id"), order.correlationID())
	return payment{ID: derivedID("pay", id), OrderID: id, Amount: amount, Currency: currency}, nil
}
