package findings_test

import (
	"fmt"
	"testing"
	"time"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/findings"
)

// kafkaGoWriter has connected as a Writer does when it is given its first record.
func kafkaGoWriter() *localClient {
	s := newStory()
	name := event.Client{Host: "127.0.0.1", Process: event.Process{Program: "checkout", PID: 1}}
	c := &localClient{Connection: s.Connect(name), story: s, name: name}
	c.Exchange(event.Request{API: "ApiVersions"}, event.Reply{})
	c.lookUp(event.Lookup{All: true})
	return c
}

func javaProducer() *localClient {
	c := newStory().start("checkout", 1, javaSoftware)
	c.lookUp(event.Lookup{Topic: c.Topic, MayCreate: true})
	return c
}

// place sends one measured record. An empty key stands for null.
func (c *localClient) place(key string, partition int32, measured event.Measured) {
	b := c.Batch(partition, key)
	if key != "" {
		b.SampledKeys.Add(event.HashOf([]byte(key)))
		measured.Keyed = 1
	}
	b.Measured, b.Partitions = &measured, 3
	c.Ack(c.Send(b), c.Ends[partition])
}

// spread sends 30 records with five keys.
func (c *localClient) spread(partition func(record, key int) int) {
	for record := range 30 {
		c.place(fmt.Sprint("key-", record%5), int32(partition(record, record%5)), event.Measured{})
	}
}

func inTurns(record, _ int) int { return record % 3 }

func TestKeysThatAreInSeveralPartitionsAreScattered(t *testing.T) {
	c := kafkaGoWriter()
	c.spread(inTurns)
	contains(t, c.says(findings.ScatteredKeys), "In the topic t", "5 of the 5 sampled keys", "kafka.Murmur2Balancer{}")
}

func TestKeysThatWerePlacedOnPurposeAreNotScattered(t *testing.T) {
	byKey := func(_, key int) int { return key % 3 }
	for name, send := range map[string]func(*localClient){
		"each has its partition": func(c *localClient) { c.spread(byKey) },
		"they are null": func(c *localClient) {
			for record := range int32(30) {
				c.place("", record%3, event.Measured{})
			}
		},
		"one goes to every partition": func(c *localClient) {
			c.spread(byKey)
			for partition := range int32(3) {
				c.place("end of day", partition, event.Measured{})
			}
		},
		"markers go to every partition, among hashed keys that never repeat": func(c *localClient) {
			for order := range 50 {
				c.place(fmt.Sprint("order-", order), 0, event.Measured{NewKeys: 1, Agree: map[string]int{"murmur2": 1}})
			}
			c.spread(inTurns)
		},
		"partitions are added": func(c *localClient) {
			c.spread(byKey)
			grown := &event.Metadata{Topics: []event.Leaders{{Topic: c.Topic, Leaders: []int32{1, 2, 3, 1}}}}
			c.Exchange(event.Request{API: "Metadata"}, event.Reply{Metadata: grown})
			for range 2 {
				c.spread(func(_, key int) int { return (key + 1) % 4 })
				c.Wait(time.Hour)
			}
		},
		"they are in a changelog": func(c *localClient) {
			c.Topic = "counts-store-changelog"
			c.lookUp(event.Lookup{Topic: c.Topic})
			c.spread(inTurns)
		},
	} {
		c := javaProducer()
		send(c)
		kafkatest.Equal(t, "the finding if "+name, c.says(findings.ScatteredKeys), "")
	}
}

// timing is how a producer spends the time around each request.
type timing struct {
	// It lingers after it has made the records, and rests after their ack. Its timestamps are set back by age.
	linger, rest, age time.Duration
	keys              []string
}

func (c *localClient) sendEach(how timing) *localClient {
	if how.keys == nil {
		how.keys = []string{"k"}
	}
	for range 5 {
		b := c.Batch(0, how.keys...)
		c.Wait(how.linger)
		b.MaxTimestamp = c.Now.Add(-how.age).Local().UnixMilli()
		c.Ack(c.Send(b), c.Ends[0])
		c.Wait(how.rest)
	}
	return c
}

func TestARecordThatLingersAloneWaitsToBeSent(t *testing.T) {
	const wait = 500 * time.Millisecond
	contains(t, javaProducer().sendEach(timing{linger: wait, age: wait}).says(findings.WaitsToSend),
		"4 of its 5 requests", "about 500 ms later", "linger.ms=5")
	// kafka-go sets the timestamp when it sends.
	contains(t, kafkaGoWriter().sendEach(timing{linger: time.Second}).says(findings.WaitsToSend),
		"its first record 1.0 s after", "4 of its 5 requests", "BatchTimeout")
}

func TestOtherSlowProducersDoNotWaitToSend(t *testing.T) {
	const second = time.Second
	creator := kafkaGoWriter()
	creator.Exchange(event.Request{API: "CreateTopics"}, event.Reply{})
	for name, c := range map[string]*localClient{
		"traffic is sparse":             kafkaGoWriter().sendEach(timing{rest: second}),
		"it connected early and sleeps": javaProducer().sendEach(timing{linger: second}),
		"it made the topic and sleeps":  creator.sendEach(timing{linger: second}),
		"sparse records linger":         javaProducer().sendEach(timing{linger: second, age: second, rest: second}),
		"its batches fill":              kafkaGoWriter().sendEach(timing{linger: second, keys: []string{"a", "b"}}),
		"its timestamps are old":        javaProducer().sendEach(timing{linger: second, age: time.Hour}),
		"they are as old as it sleeps":  javaProducer().sendEach(timing{rest: second, age: second}),
		"its linger is short":           javaProducer().sendEach(timing{linger: second / 10, age: second / 10}),
	} {
		kafkatest.Equal(t, "the finding if "+name, c.says(findings.WaitsToSend), "")
	}
}

func TestAClientThatAsksForATopicAndLeavesGetsANote(t *testing.T) {
	c := javaProducer()
	kafkatest.Equal(t, "the notes while it is connected", c.notes(), "")
	c.Close()
	contains(t, c.notes(), `asked for the topic "t" and disconnected without sending`, "flush() or close()")
	hasty := newStory().start("checkout", 1, confluentSoftware)
	hasty.Close()
	contains(t, hasty.notes(), "disconnected at once", "call flush()")

	for name, work := range map[string]func(*localClient){
		"it lists all topics": func(c *localClient) { c.lookUp(event.Lookup{All: true, MayCreate: true}) },
		"it asks as a reader": func(c *localClient) { c.lookUp(event.Lookup{Topic: "t"}) },
		"it is never needed":  func(c *localClient) { c.Wait(time.Minute) },
		"it asks for offsets": func(c *localClient) {
			c.lookUp(event.Lookup{Topic: "t", MayCreate: true})
			c.Exchange(event.Request{API: "ListOffsets"}, event.Reply{})
		},
		"it sends": func(c *localClient) {
			c.lookUp(event.Lookup{Topic: "t", MayCreate: true})
			c.place("k", 0, event.Measured{})
		},
	} {
		c := newStory().start("tool", 1, confluentSoftware)
		work(c)
		c.Close()
		kafkatest.Equal(t, "the notes if "+name, c.notes(), "")
	}
}
