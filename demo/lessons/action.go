package lessons

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"batchscope/kafka/batch"
	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/producer"
	"batchscope/kafka/traffic/fault"
)

// Verb is what an action does.
type Verb string

// The verbs.
const (
	Set        Verb = "set"
	Send       Verb = "send"
	Type       Verb = "type"
	Burst      Verb = "burst"
	Traffic    Verb = "traffic"
	Quiet      Verb = "quiet"
	Fault      Verb = "fault"
	Commit     Verb = "commit"
	Abort      Verb = "abort"
	Fence      Verb = "fence"
	Grow       Verb = "grow"
	MoveLeader Verb = "move-leader"
	Join       Verb = "join"
	Crash      Verb = "crash"
	Pause      Verb = "pause"
	Stop       Verb = "stop"
	Outrun     Verb = "outrun"
	Restore    Verb = "restore"
	Wait       Verb = "wait"
	App        Verb = "app"
)

// optionsOf gives each verb's options. A verb that is absent takes an argument, or nothing.
var optionsOf = map[Verb][]string{
	Send: {"key", "format", "partition", "header", "topic", "value"}, App: {"idempotence", "key", "value"},
	Type: {"key", "value"}, Burst: {"count", "rate", "key", "format", "partition", "value"},
	Traffic: {"rate", "value"}, Join: {"pace"}, Quiet: {}, Commit: {}, Abort: {}, Fence: {}, MoveLeader: {}, Crash: {}, Outrun: {}, Restore: {},
}

var verbs = append(slices.Sorted(maps.Keys(optionsOf)), Set, Fault, Grow, Pause, Stop, Wait)

// Action is one thing that is done in a step.
type Action struct {
	Verb Verb
	// Automatic means that the lesson does it, and not the student.
	Automatic bool
	Argument  string

	// Draft has no topic.
	Draft    producer.Draft
	BySchema bool
	// ToSecond sends to the step's second topic, and Idempotent is the stand-in's setting.
	ToSecond, Idempotent bool
	Count                int64
	Rate                 float64
	pace                 time.Duration
	fault                fault.Rule
	condition            Condition
	written              string
}

// UnmarshalText keeps the words for parse, whose errors can be given their line.
func (a *Action) UnmarshalText(text []byte) error {
	a.written = strings.TrimSpace(string(text))
	return nil
}

func (a Action) String() string { return a.written }

// OnNodes reports whether the action is done to a broker.
func (a Action) OnNodes() bool { return slices.Contains([]Verb{Pause, Stop, Outrun, Restore}, a.Verb) }

// ForConsumers reports whether a Set is of a consumer's setting.
func (a Action) ForConsumers() bool {
	name, _ := a.Setting()
	return among(settings.ConsumerCatalog, name)
}

// Setting is what a Set sets, by Kafka's own name.
func (a Action) Setting() (name, value string) {
	name, value, _ = strings.Cut(a.Argument, "=")
	setting, _ := settings.Find(name)
	return setting.Name, value
}

func (a *Action) parse() (err error) {
	rest, automatic := strings.CutPrefix(a.written, "auto ")
	verb, argument, _ := strings.Cut(strings.TrimSpace(rest), " ")
	a.Verb, a.Argument, a.Automatic = Verb(verb), strings.TrimSpace(argument), automatic || Verb(verb) == Wait
	if options, has := optionsOf[a.Verb]; has {
		return a.parseOptions(options)
	}
	switch a.Verb {
	case Set:
		if name, _ := a.Setting(); name == settings.TransactionalID || name == settings.OutputTopic {
			return fmt.Errorf("%s cannot be changed by an action: put it in the step's settings", name)
		}
		return checkSetting(a.Argument)
	case Fault:
		a.fault, err = fault.Parse(a.Argument)
		if err == nil && !slices.Contains([]string{"", "first", "second"}, a.fault.Topic) {
			err = errors.New("expected topic=first or topic=second, because a step's topics get their names when it runs")
		} else if a.fault.NeedsProxy() {
			err = fmt.Errorf("a lesson cannot use the fault %s, which is only for batchscope proxy", a.fault.Kind)
		}
	case Grow:
		if a.Count, err = strconv.ParseInt(a.Argument, 10, 8); err != nil || a.Count < 2 {
			err = errors.New("expected the new number of partitions, from 2 to 127")
		}
	case Pause, Stop:
		if a.Argument != "leader" && a.Argument != "follower" {
			err = errors.New("expected leader or follower")
		}
	case Wait:
		a.condition.written = a.Argument
		err = a.condition.parse()
	default:
		err = fmt.Errorf("unknown action: expected one of %s", strings.ReplaceAll(strings.Trim(fmt.Sprint(verbs), "[]"), " ", ", "))
	}
	return err
}

var optionStart = regexp.MustCompile(`(?:^|\s+)([a-z]+)=`)

// parseOptions takes the rest of the line as the option value, whatever it contains.
func (a *Action) parseOptions(allowed []string) error {
	a.Draft = producer.Draft{Key: producer.Field{Format: serde.String}, Value: producer.Field{Text: []byte{}, Format: serde.String}, Templated: strings.Contains(a.Argument, "{{")}
	for rest := a.Argument; rest != ""; {
		found := optionStart.FindStringSubmatchIndex(rest)
		if found == nil || found[0] > 0 || !slices.Contains(allowed, rest[found[2]:found[3]]) {
			return invalidOption(a.Verb, allowed)
		}
		name, value := rest[found[2]:found[3]], rest[found[1]:]
		rest = ""
		if name != "value" {
			if next := optionStart.FindStringIndex(value); next != nil {
				value, rest = value[:next[0]], value[next[0]:]
			}
		}
		if err := a.setOption(name, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if a.Verb == Burst && a.Count == 0 {
		return errors.New("burst requires the number of records, such as count=10")
	}
	if a.Verb == Traffic && a.Rate == 0 {
		return errors.New("traffic requires the number of records per second, such as rate=2")
	}
	source, err := producer.NewSource(a.Draft, 1)
	if err == nil {
		_, err = source.Next()
	}
	return err
}

func invalidOption(verb Verb, allowed []string) error {
	if len(allowed) == 0 {
		return fmt.Errorf("%s takes no options", verb)
	}
	return fmt.Errorf("invalid option: %s takes NAME=VALUE, where NAME is one of %s", verb, strings.Join(allowed, ", "))
}

func (a *Action) setOption(name, value string) (err error) {
	const most = 10_000
	var text []byte
	if value != "(null)" {
		text = append([]byte{}, value...)
	}
	number, notNumber := strconv.ParseUint(value, 10, 31)
	switch name {
	case "key":
		a.Draft.Key.Text = text
	case "value":
		a.Draft.Value.Text = text
	case "format":
		a.BySchema = value == "schema"
		if a.BySchema {
			value = string(serde.JSON)
		}
		a.Draft.Value.Format, err = serde.ParseFormat(value)
	case "header":
		key, content, _ := strings.Cut(value, ":")
		a.Draft.Headers = append(a.Draft.Headers, batch.Header{Key: key, Value: []byte(content)})
	case "topic":
		a.ToSecond = value == "second"
		if !a.ToSecond {
			err = errors.New("expected topic=second; omit the option to use the step's first topic")
		}
	case "idempotence":
		a.Idempotent, err = strconv.ParseBool(value)
	case "pace":
		a.pace, err = time.ParseDuration(value)
	case "partition":
		a.Draft.Partition = new(int32(number))
	case "count":
		a.Count = int64(number)
	case "rate":
		a.Rate = float64(number)
	}
	if slices.Contains([]string{"partition", "count", "rate"}, name) && (notNumber != nil || number > most) {
		return fmt.Errorf("expected a whole number from 0 to %d", most)
	}
	return err
}
