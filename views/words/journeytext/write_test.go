package journeytext_test

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"batchscope/kafka/batch"
	"batchscope/kafka/journey"
	"batchscope/kafka/kafkatest"
	"batchscope/kafka/reader"
	"batchscope/kafka/text"
	"batchscope/views/words/journeytext"
)

func everyHop(journey.Hop) bool { return true }

func TestTheListShowsRetriesFailuresAndGroups(t *testing.T) {
	order := at("orders", 118, 0, passed("billing"), before("loyalty", 40), stopped("audit"))
	order.Key = []byte("4711")
	retry := at("orders.retry", 7, 2, journey.Passage{Group: "workers", Known: true, Share: true})
	retry.Headers = []batch.Header{{Key: "retry-count", Value: []byte("1")}}
	j := settled(order, retry, in(reader.Aborted, at("payments", 0, 3)), failed(at("orders.dlq", 3, 6)))
	lines := journeytext.Lines(j, everyHop)
	for i, line := range lines {
		lines[i] = line[len("2026-03-01 12:00:00.000")-len("+ 2.0 s"):]
	}
	kafkatest.Equal(t, "lines", strings.Join(lines, "\n"), `:00.000  orders        p0 at 118  key 4711
           ├ billing has committed past it
           ├ loyalty has 40 offsets to read before it gets here
           └ audit (stopped) has not committed past it
+ 2.0 s  orders.retry  p0 at 7    retry-count 1
           └ the share group workers has not moved past it
+ 3.0 s  payments      p0 at 0    ✗ its transaction was aborted
           └ consumers with read_committed skip this record
+ 6.0 s  orders.dlq    p0 at 3    ✗ no stock.
           └ no group reads this topic`)
}

func TestJSONListsOnlyWhatArrivedUnlessAsked(t *testing.T) {
	binary, decoded := at("orders", 2, 1, passed("a"), journey.Passage{Group: "b"}), at("payments", 0, 3)
	binary.Key, decoded.Key, decoded.DecodedKey = []byte{0xff}, []byte{0, 1}, []byte(`"k\u0031"`)
	j := settled(in(reader.Aborted, at("orders", 0, 0)), binary, decoded)
	got, err := json.Marshal(journeytext.Objects(j, false))
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "JSON", string(got), `[{"topic":"orders","partition":0,"offset":2,"timestamp":1772366401000,`+
		`"key":null,"key_base64":"/w==","found_in":["value"],"after_ms":0,`+
		`"groups":[{"group":"a","passed":true},{"group":"b","passed":null}]},`+
		`{"topic":"payments","partition":0,"offset":0,"timestamp":1772366403000,"key":"k1","found_in":["value"],`+
		`"after_ms":2000,"groups":[]}]`)
	kafkatest.Equal(t, "the aborted record", journeytext.Objects(j, true)[0].Transaction, "aborted")
}

func TestGroupsThatWereNotReadAreNullInJSON(t *testing.T) {
	unasked, refused := at("orders", 0, 0), at("orders", 1, 0)
	unasked.GroupsKnown, refused.GroupsErr = false, errors.New("access is denied")
	got, err := json.Marshal(journeytext.Objects(settled(unasked, refused), false))
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "nulls", strings.Count(string(got), `"groups":null`), 2)
}

func TestAReportSaysWhatItsCommandLacks(t *testing.T) {
	command := journeytext.Command{Query: journey.Query{ID: "-7"}, Profile: "prod", Value: journeytext.Reading{Format: "hex"}}
	const line = "\n\n    batchscope journey --from start --value-format hex --profile prod -- -7\n"
	for lacks, want := range map[bool]string{
		false: "This command repeats the search:",
		true:  "chosen for single topics. Without them, it may fail or find fewer records:",
	} {
		var report strings.Builder
		command.LacksFormats = lacks
		kafkatest.Must(t, journeytext.WriteMarkdown(&report, settled(), command))
		if !strings.HasSuffix(report.String(), want+line) {
			t.Errorf("the report is:\n%s", &report)
		}
	}
}

func TestEachThingThatWasLeftOutHasAWarning(t *testing.T) {
	denied := errors.New("access is denied")
	j := settled(at("orders", 0, 0))
	for _, topic := range []string{"a", "b", "c", "d", "e"} {
		j.Unread = append(j.Unread, journey.Unread{Topic: topic, Err: denied})
	}
	j.Undecoded = []journey.Undecoded{
		{Topic: "f", Records: 2, Err: errors.New("f p0 offset 1: no schema 7")},
		{Topic: "g", Records: 1},
	}
	j.Trimmed, j.Omitted, j.Stalled = []string{"h", "i"}, 5, errors.New("no answer")
	j.Hops[0].GroupsErr = denied
	kafkatest.Equal(t, "warnings", journeytext.Warnings(text.English, j), []string{
		"a, b, c and 2 more could not be read to the end: access is denied.",
		"2 records in f could not be decoded, and may hold the id. The first is f p0 offset 1: no schema 7.",
		"No schema or format is known for binary data in 1 record of g, so only its text was searched. " +
			"To decode it, add -X schema.registry.url=URL, or choose a format.",
		"Older records of h and i have been deleted, so the search began later there.",
		"Only the oldest 1 of 6 records with the id are listed.",
		"Some groups may be missing: access is denied.",
		"New records are not being read: no answer.",
	})
	kafkatest.Equal(
		t,
		"in full",
		journeytext.FullWarnings(j)[0],
		"a, b, c, d, e could not be read to the end: access is denied.",
	)
	kafkatest.Equal(
		t,
		"readers",
		journeytext.Readers(text.English, j.Hops[0]),
		[]string{"the groups of this topic are not known"},
	)
}

func TestHostileTextStaysTextInEveryForm(t *testing.T) {
	const hostile = "\"]\nclick h0 call x()\n```\n<img src=x> | [a](http://b) @all %%{init}%% \x1b[2J"
	dead := failed(at("orders.dlq", 0, 1, passed(hostile)))
	dead.Key, dead.Letter.Message, dead.FoundIn = []byte(
		hostile,
	), strings.ReplaceAll(
		hostile,
		"\n",
		" ",
	), []string{
		"header:" + hostile,
	}
	j := settled(at("orders", 5, 0, stopped(hostile)), dead)
	j.Query.ID, j.Unread = hostile, []journey.Unread{{Topic: "a", Err: errors.New(hostile)}}

	var mermaid, markdown strings.Builder
	kafkatest.Must(t, journeytext.WriteMermaid(&mermaid, j))
	statement := regexp.MustCompile(
		`^(flowchart TD|    (h\d\["([^"<%` + "`" + `]|<br/>)*"\]|ending\(\["[^"<%]*"\]\)|h0 -\.->\|"1.0 s later"\| h1|h1 ~~~ ending))\n$`,
	)
	for line := range strings.Lines(mermaid.String()) {
		if !statement.MatchString(line) {
			t.Errorf("the diagram has the line %q", line)
		}
	}

	kafkatest.Must(t, journeytext.WriteMarkdown(&markdown, j, journeytext.Command{Query: settled().Query}))
	prose := strings.Replace(markdown.String(), "```mermaid\n"+mermaid.String()+"```\n", "", 1)
	unescaped := regexp.MustCompile("\\\\.|`@all`").ReplaceAllString(prose, "")
	if strings.ContainsAny(unescaped, "`<[@\x1b") {
		t.Errorf("the report has markup from a record:\n%s", prose)
	}
	for line := range strings.Lines(unescaped) {
		if bars := strings.Count(line, "|"); bars != 0 && bars != 10 {
			t.Errorf("a row of the table has %d bars: %s", bars, line)
		}
	}
	if list := strings.Join(journeytext.Lines(j, everyHop), ""); strings.ContainsAny(list, "\n\x1b") {
		t.Errorf("the list has control characters: %q", list)
	}
}
