package findings_test

import (
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/findings"
)

// hangUp has the broker close the connection in place of a reply, and then tell the proxy its versions.
func (c *localClient) hangUp(api string, version int16) *localClient {
	id := event.RequestID{Connection: 99, Correlation: int32(len(c.Events))}
	c.Add(event.Event{Request: &event.Request{RequestID: id, API: api, Version: version}})
	c.Add(event.Event{Reply: &event.Reply{RequestID: id, Lost: "the broker closed the connection"}})
	c.Add(event.Event{Versions: &event.Versions{Ranges: map[string]event.VersionRange{
		"Produce": {Max: 13}, "Fetch": {Min: 4, Max: 18}, "ApiVersions": {Max: 4},
	}}})
	return c
}

func TestARequestOutsideTheBrokersVersionsIsUnsupported(t *testing.T) {
	start := func() *localClient { return newStory().start("checkout", 1, "sarama 1.62.0") }
	says := func(c *localClient) string { return c.says(findings.UnsupportedVersion) }
	contains(t, says(start().hangUp("Produce", 2)), "Produce requests in version 2", "3 to 13", "sarama.V2_1_0_0")
	contains(t, says(start().hangUp("Fetch", 19)), "version 19", "4 to 18", "the version that the cluster runs")

	kafkatest.Equal(t, "the finding for a broken connection", says(start().hangUp("Fetch", 11)), "")
	kafkatest.Equal(t, "the finding for a probe", says(start().hangUp("ApiVersions", 9)), "")
	fallsBack := start().hangUp("Fetch", 19)
	fallsBack.Exchange(event.Request{API: "Fetch", Version: 18}, event.Reply{})
	kafkatest.Equal(t, "the finding after it has fallen back", says(fallsBack), "")
}
