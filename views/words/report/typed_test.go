package report_test

import (
	"reflect"
	"testing"
	"time"

	"batchscope/kafka/config/settings"
	"batchscope/kafka/format/serde"
	"batchscope/kafka/text"
	"batchscope/kafka/traffic/fault"
	"batchscope/views/words/report"
)

// Every parser of typed text gets the same input. None may panic, and what one accepts must be usable.
func FuzzTypedText(f *testing.F) {
	for _, seed := range []string{
		"2026-03-01 12:00:00.5 +05:00", "-15m", "@1000", "1,234", "error=not_enough_replicas,delay=1s",
		"{{int 1 9}}{{pick a b}}{{fake name}}", "safe linger.ms=7", "0f da",
	} {
		f.Add(seed)
	}
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, typed string) {
		if at, err := report.ParseTimestamp(typed, now); err == nil {
			again, err := text.ParseTime(text.Moment(at.UnixMilli()), now)
			if _, positionErr := report.ParsePosition(typed, now); err != nil || positionErr != nil || again.UnixMilli() != at.UnixMilli() {
				t.Errorf("the time %q came back as %s: %v, %v", typed, again, err, positionErr)
			}
		}
		if rule, err := fault.Parse(typed); err == nil {
			if again, err := fault.Parse(rule.String()); !reflect.DeepEqual(again, rule) {
				t.Errorf("the fault %q came back as %v, %v", typed, again, err)
			}
		}
		if template, err := serde.ParseTemplate(typed, serde.NamedIn([]byte(typed))); err == nil && template.Fill(serde.NewFilling(1)) == nil {
			t.Errorf("the template %q gave a null", typed)
		}
		if pairs, err := report.ParseSettings(typed); err == nil {
			if chosen, err := (settings.Settings{}).With(pairs...); err == nil && chosen.Producer().DeliveryTimeout <= chosen.Producer().Linger {
				t.Errorf("under %q a record would time out while it lingers", typed)
			}
		}
	})
}
