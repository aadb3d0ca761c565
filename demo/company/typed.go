package company

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/fleet"
	"batchscope/kafka/format/schema"
	"batchscope/kafka/producer"
)

// A schema's id is its position in this list, from 1. Stored records hold these ids, so add new schemas at the end.
var companySchemas = []sr.SubjectSchema{
	{Subject: "address", Schema: sr.Schema{Schema: `{"type":"record","name":"Address","namespace":"company","fields":[
		{"name":"street","type":"string"},{"name":"floor","type":["null","int"],"default":null}]}`}},
	{Subject: deliveries + "-value", Schema: sr.Schema{
		References: []sr.SchemaReference{{Name: "company.Address", Subject: "address", Version: 1}},
		Schema: `{"type":"record","name":"Delivery","namespace":"company","fields":[{"name":"order","type":"string"},
			{"name":"fee","type":{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}},
			{"name":"status","type":{"type":"enum","name":"Status","symbols":["DELIVERED","LATE","RETURNED"]}},
			{"name":"to","type":"company.Address"},{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}}]}`,
	}},
	{Subject: scooters + "-value", Schema: sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; package company;
		message Scooter { string id = 1; Battery battery = 2; bool parked = 3; message Battery { int32 percent = 1; float celsius = 2; } }`}},
}

// typed writes one record a round, by the schema of a topic's subject.
func typed(library *schema.Library, topic string, numbers *counter, next func(n int) (key, value string)) nextRound {
	return func() (fleet.Round, error) {
		n, err := numbers.next()
		if err != nil {
			return fleet.Round{}, err
		}
		key, value := next(n)
		found, err := library.Find(schema.Ref{Subject: topic + "-value", Version: 1}, true)
		if err != nil {
			return fleet.Round{}, err
		}
		encoded, err := found.Encode([]byte(value))
		return roundOf(&producer.Message{Topic: topic, Key: []byte(key), Value: encoded}), err
	}
}

// nextDelivery is about an errand, since an id of the shop's would put the record into that order's journey.
func nextDelivery(n int) (key, value string) {
	key = fmt.Sprint("errand-", n)
	fee := fmt.Sprintf("%d.%02d", 1+rand.IntN(9), rand.IntN(100))
	status := []string{"DELIVERED", "DELIVERED", "LATE", "RETURNED"}[rand.IntN(4)]
	floor := []string{"null", "2", "9"}[rand.IntN(3)]
	return key, fmt.Sprintf(`{"order":%q,"fee":%s,"status":%q,"to":{"street":"Malysheva %d","floor":%s},"at":%d}`,
		key, fee, status, 1+rand.IntN(150), floor, time.Now().UnixMilli())
}

func nextScooter(n int) (key, value string) {
	key = fmt.Sprint("scooter-", 1+n%8)
	return key, fmt.Sprintf(`{"id":%q,"battery":{"percent":%d,"celsius":%d.5},"parked":%t}`,
		key, 100-n%100, 15+rand.IntN(15), n%3 == 0)
}
