package company

import (
	"fmt"
	"math/rand/v2"

	"batchscope/kafka/batch"
	"batchscope/kafka/fleet"
	"batchscope/kafka/producer"
)

// The number of orders in one round.
const (
	fewestOrders = 4
	mostOrders   = 8
)

// shop begins the pipeline. It takes the same orders in each run, so the docs can name them.
type shop struct {
	numbers *counter
	random  *rand.Rand
}

func newShop(numbers *counter) *shop { return &shop{numbers, rand.New(rand.NewPCG(1, 1))} }

func shopOrderID(n int) string { return fmt.Sprint("order-", n) }

func (s *shop) takeOrders() (fleet.Round, error) {
	records := make([]*producer.Message, fewestOrders+s.random.IntN(mostOrders-fewestOrders+1))
	for i := range records {
		n, err := s.numbers.next()
		if err != nil {
			return fleet.Round{}, err
		}
		records[i] = s.order(n)
	}
	return roundOf(records...), nil
}

// order gives most orders to one store, whose key makes its partition hot. A few have a flaw that billing will find.
func (s *shop) order(n int) *producer.Message {
	store := "store-central"
	if s.random.IntN(10) < 4 {
		store = fmt.Sprintf("store-%d", 1+s.random.IntN(24))
	}
	item := []string{"pelmeni", "pizza", "ramen", "falafel", "flowers", "coffee"}[s.random.IntN(6)]
	total := fmt.Sprintf("%d.%02d", 3+s.random.IntN(40), s.random.IntN(100))
	currency, bank := defaultCurrency, ""
	switch {
	case n%20 == 5:
		bank = fmt.Sprintf(`,"bank":%q`, busyBank)
	case n%30 == 7:
		currency = "XXX"
	case n%200 == 9:
		total = "-" + total
	}
	id := shopOrderID(n)
	record := jsonRecord(orders, store, fmt.Sprintf(
		`{"id":%q,"customer":"customer-%d","item":%q,"total":%s,"currency":%q%s}`,
		id, 1+s.random.IntN(customerCount), item, total, currency, bank))
	record.Headers = append(record.Headers, batch.Header{Key: correlationHeader, Value: []byte(id)})
	return record
}
