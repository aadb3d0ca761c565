package conform

import (
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// refusal is Kafka's answer to a part of a request that kfake would have accepted.
type refusal struct {
	code    *kerr.Error
	message string
}

func refuse(code *kerr.Error, format string, args ...any) *refusal {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

// sift takes the items that check refuses out of a request, and has answer add each of them to the reply.
func sift[Item any, Reply kmsg.Response](
	x *Exchange, items *[]Item, check func(Item) *refusal, answer func(Reply, Item, *refusal),
) {
	*items = slices.DeleteFunc(*items, func(item Item) bool {
		no := check(item)
		if no != nil {
			x.Changed = true
			later(x, func(reply Reply) { answer(reply, item, no) })
		}
		return no != nil
	})
}
