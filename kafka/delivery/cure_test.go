package delivery

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"batchscope/kafka/kafkatest"
	"batchscope/kafka/traffic/event"
	"batchscope/kafka/traffic/ledger"
)

var dialects = []dialect{
	plainWords, java, streams, librdkafka, confluentPython, kafkaJS, sarama, kafkaGo, franzGo, kafkaPython, aiokafka,
}

func TestEveryFlawHasAShortCureInEveryDialect(t *testing.T) {
	t.Parallel()
	for f := commitsBeforeOutput; f <= doesNotRecover; f++ {
		for _, d := range dialects {
			sentences := cureIn(d, f)
			if len(sentences) == 0 || len(sentences) > 4 {
				t.Errorf("flaw %d in %q has %d sentences", f, d, len(sentences))
			}
			if named := namesIn(strings.Join(sentences, " ")); d == plainWords && len(named) > 0 {
				t.Errorf("flaw %d names %v to an unknown client", f, named)
			}
		}
	}
}

func TestACureIsForTheClientAtFault(t *testing.T) {
	t.Parallel()
	reader := func(id, software string) *ledger.Client {
		return &ledger.Client{
			Client: event.Client{ID: id}, Software: software, Group: "billing", Reads: []string{"orders"},
			Usage: ledger.Usage{Fetched: ledger.Fetched{Last: &event.Fetch{}}},
		}
	}
	writer := &ledger.Client{Software: "sarama 1.62.0", Usage: ledger.Usage{Sent: ledger.Sent{Requests: 1}}}
	javaReader := reader("consumer-billing-1", "apache-kafka-java 4.4.0")
	streamsReader := reader("billing-1f-StreamThread-1-consumer", "apache-kafka-java 4.4.0")
	pythonReader := reader("rdkafka", "confluent-kafka-python 2.16.2-rdkafka-2.16.2")
	for name, test := range map[string]struct {
		flaw    flaw
		clients []*ledger.Client
		want    string
	}{
		"the reader":          {commitsBeforeOutput, []*ledger.Client{writer, javaReader}, "commitSync()"},
		"the writer":          {weakAcks, []*ledger.Client{javaReader, writer}, "sarama.WaitForAll"},
		"Streams":             {noTransaction, []*ledger.Client{streamsReader}, "exactly_once_v2"},
		"Python":              {noTransaction, []*ledger.Client{pythonReader}, "commit_transaction()"},
		"Python's settings":   {startsAtEnd, []*ledger.Client{pythonReader}, "auto.offset.reset=earliest"},
		"another binding":     {noTransaction, []*ledger.Client{reader("", "librdkafka 2.0.2")}, "send the offsets"},
		"two libraries":       {commitsBeforeOutput, []*ledger.Client{javaReader, pythonReader}, "Turn off automatic"},
		"an unknown one":      {commitsBeforeOutput, []*ledger.Client{reader("", "rskafka 1")}, "Turn off automatic"},
		"no client was heard": {commitsBeforeOutput, nil, "Turn off automatic"},
	} {
		if got := cure(test.flaw, ledger.Snapshot{Clients: test.clients}); !strings.Contains(got, test.want) {
			t.Errorf("%s: the cure lacks %q: %s", name, test.want, got)
		}
	}
}

// name is a setting, a call or a type in a sentence, with the value that the sentence gives it.
type name struct{ text, value string }

var (
	word     = regexp.MustCompile(`([\w.-]*\w\(?)(?:(?:=| = |: )([\w.-]*\w))?`)
	likeCode = regexp.MustCompile(`[._(]|[a-z][A-Z]`)
)

func namesIn(sentence string) []name {
	var names []name
	for _, match := range word.FindAllStringSubmatch(sentence, -1) {
		if match[1] != "KafkaJS" && (match[2] != "" || likeCode.MatchString(match[1])) {
			names = append(names, name{match[1], match[2]})
		}
	}
	return names
}

func (n name) isIn(source string) bool {
	pattern := `\b` + regexp.QuoteMeta(n.text)
	if n.value != "" {
		pattern += `\W+(?i:` + regexp.QuoteMeta(n.value) + `)\b`
	}
	return regexp.MustCompile(pattern).MatchString(source)
}

// curedServices has the paths, from demo/apache/clients, of the services that follow a dialect's cures.
type curedServices struct {
	atLeastOnce, exactlyOnce string
	// defaults are settings that the services follow by leaving them alone.
	defaults []name
}

var (
	curedInPython = curedServices{
		"delivery/cured.py", "delivery/transactional.py",
		[]name{{"acks", "all"}, {"isolation.level", "read_committed"}},
	}
	curedInSpring = curedServices{"delivery/spring/Cured.java", "delivery/spring/Transactional.java", nil}
	curedIn       = map[dialect]curedServices{
		confluentPython: curedInPython,
		librdkafka:      curedInPython,
		java: {
			"delivery/Cured.java", "delivery/Transactional.java",
			[]name{{"acks", "all"}, {"enable.idempotence", "true"}},
		},
		streams: {"delivery/StreamsCured.java", "delivery/StreamsCured.java", []name{{"acks", "all"}}},
		kafkaJS: {
			"delivery/cured.js", "delivery/transactional.js",
			[]name{{"acks", "-1"}, {"readUncommitted", "false"}},
		},
		sarama: {"go/delivery/cured/main.go", "go/delivery/transactional/main.go", nil},
	}
)

// The matrix test shows that these services pass every scenario. This test shows that they do what the cures say.
func TestACureNamesOnlyWhatItsServiceUses(t *testing.T) {
	t.Parallel()
	for d, services := range curedIn {
		checked := 0
		for f := commitsBeforeOutput; f <= doesNotRecover; f++ {
			if f == noCommitOnRevoke {
				// These services commit after each batch, so they need no cure for it.
				continue
			}
			for _, sentence := range cureIn(d, f) {
				if strings.HasPrefix(sentence, "With Spring") {
					checked += curedInSpring.check(t, f, sentence)
				} else {
					checked += services.check(t, f, sentence)
				}
			}
		}
		if checked < 10 {
			t.Errorf("only %d names were found in the cures for %s", checked, d)
		}
	}
}

// check looks for each name of a sentence in the service, and returns how many names there were.
func (s curedServices) check(t *testing.T, f flaw, sentence string) int {
	t.Helper()
	path := s.atLeastOnce
	if f == noTransaction || f == unfenced {
		path = s.exactlyOnce
	}
	source, err := os.ReadFile(filepath.Join("../../demo/apache/clients", path))
	kafkatest.Must(t, err)
	// The advice gives the second of each pair as a reason or as another choice.
	withSynonyms := strings.NewReplacer("consume(", "consume( poll(", "eachMessage", "eachMessage eachBatch")
	code := withSynonyms.Replace(string(source))

	names := namesIn(sentence)
	for _, named := range names {
		leftAlone := strings.HasPrefix(sentence, "Leave ") || slices.Contains(s.defaults, named)
		if leftAlone && (name{text: named.text}).isIn(code) {
			t.Errorf("%s sets %s, against the cure: %s", path, named.text, sentence)
		}
		if !leftAlone && !named.isIn(code) {
			t.Errorf("%s lacks %v, which the cure names: %s", path, named, sentence)
		}
	}
	return len(names)
}
