package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/eventtest"
	"batchscope/kafka/traffic/recording"
)

// mapArrows lists the arrows of `map --json`.
func (r result) mapArrows() (arrows []string) {
	for _, o := range r.objects() {
		arrow := fmt.Sprintf("%s > %s %s", o["from"], o["to"], o["known_by"])
		arrows = append(arrows, strings.ReplaceAll(arrow, `"`, ""))
	}
	return arrows
}

func TestMapWithNoClusterShowsTheCompany(t *testing.T) {
	t.Parallel()
	out := shell{t: t}.run("map").exits(0, "embedded cluster").out
	var arrows []string
	for _, row := range regexp.MustCompile(`(?m)^(\S+(?: ×\d)?) +(reads|writes) +(\S+) .* seen`).FindAllStringSubmatch(out, -1) {
		arrows = append(arrows, strings.Join(row[1:], " "))
	}
	kafkatest.Equal(t, "the arrows", arrows, []string{
		"audit reads payments",
		"billing reads orders", "billing reads orders.retry",
		"billing writes orders.dlq", "billing writes orders.retry", "billing writes payments",
		"crm writes customers", "dispatch ×2 reads courier-gps", "doorstep writes deliveries", "garage writes scooters",
		"gps-gateway writes courier-gps", "loyalty reads orders", "shipping reads payments", "shipping writes shipments",
		"shop writes orders", "till writes payments",
	})
	for _, want := range []string{`(?m)^audit .* stopped$`, `(?m)^orders.dlq .* dead letters · no group reads it$`} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("nothing matches %s in\n%s", want, out)
		}
	}
}

// The rates of a live cluster depend on the load of the machine, so the verdict is checked on a recording.
func TestMapEndsByNamingTheBottleneck(t *testing.T) {
	t.Parallel()
	var events []event.Event
	for second := range int64(12) {
		place := eventtest.PlaceIn(0, 25*second, 1000+38*second)
		events = append(events,
			eventtest.Listing(second, eventtest.GroupOf(1, place)), eventtest.Ends(eventtest.Second(second), place.End))
	}
	path := kafkatest.NewFolder(t).Path("run.jsonl")
	_, err := recording.Save(path, recording.Header{}, events)
	kafkatest.Must(t, err)
	want := fmt.Sprintf("\n%s is the bottleneck: it reads 25 of the 38 records that arrive in %s each second.\n",
		eventtest.GroupOf(1).Name, eventtest.PlaceIn(0, 0, 0).Topic)
	if out := (shell{t: t}).run("map", path).exits(0).out; !strings.HasSuffix(out, want) {
		t.Errorf("the map does not end with %q:\n%s", want, out)
	}
}

func TestMapFailsIfOffsetsCannotBeRead(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic := b.Topic(1)
	b.Fake.ControlKey(kmsg.ListOffsets.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		reply := request.ResponseKind().(*kmsg.ListOffsetsResponse)
		reply.Topics = []kmsg.ListOffsetsResponseTopic{{
			Topic: topic, Partitions: []kmsg.ListOffsetsResponseTopicPartition{{ErrorCode: kerr.KafkaStorageError.Code}},
		}}
		return reply, nil, true
	})
	on(t, b).run("map", "--for", "0").exits(1, "the offsets could not be read for topic "+topic)
}

func TestMapGivesAGroupsLagAndNoRateThatItHasNotMeasured(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	topic, sh := b.Topic(1), on(t, b)
	sh.run("map", "--for", "0", "--json").exits(0, "no service was found").prints("")
	b.Write(topic, kafkatest.Values(0, "a", "b", "c")...)
	b.Commit("audit\x1b[2J", topic, map[int32]int64{0: 1})
	writes := b.RecordWrites()

	sh.run("map", "--for", "0", "--json").exits(0).prints(`{"from":"` + topic + `","from_kind":"topic","to":"audit\u001b[2J",` +
		`"to_kind":"service","group":"audit\u001b[2J","records_per_second":null,"lag":2,"known_by":"polled"}` + "\n")
	for _, flag := range []string{"--mermaid", "--mermaid=false"} {
		if out := sh.run("map", "--for", "0", flag).exits(0).out; strings.Contains(out, "\x1b") || !strings.Contains(out, "x1b") {
			t.Errorf("with %s the name is not shown as text: %q", flag, out)
		}
	}
	kafkatest.Equal(t, "the requests that write", len(writes()), 0)
	sh.run("map", "--focus", "missing").exits(1, `topic "missing" does not exist`)
}

func TestMapFailsIfGroupsMayBeMissing(t *testing.T) {
	t.Parallel()
	b := kafkatest.Embedded(t)
	b.Topic(1)
	b.Fake.ControlKey(kmsg.ListGroups.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		reply := request.ResponseKind().(*kmsg.ListGroupsResponse)
		reply.ErrorCode = kerr.GroupAuthorizationFailed.Code
		return reply, nil, true
	})
	out := on(t, b).run("map", "--for", "0").exits(1, "the map may be incomplete: the list of groups may be incomplete").out
	if strings.Contains(out, "no group reads it") {
		t.Errorf("a topic is said to have no reader:\n%s", out)
	}
}

func TestMapReadsARecording(t *testing.T) {
	t.Parallel()
	const file = "../../kafka/traffic/recording/testdata/lost-ack.jsonl"
	sh := shell{t: t}
	arrows := sh.run("map", file, "--json").exits(0).mapArrows()
	if len(arrows) != 1 || !strings.HasPrefix(arrows[0], "batchscope > ") {
		t.Errorf("the arrows are %q", arrows)
	}
	sh.run("map", file, "--infer").exits(2, "cannot be used with a recording")
	sh.run("map", file, "--json", "--mermaid").exits(2, "cannot be used together")
	sh.run("map", "--for", "-1s").exits(2, "must not be negative")
	sh.run("map", "missing.jsonl").exits(1, "missing.jsonl")
}
