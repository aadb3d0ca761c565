// Package settings holds client settings by Kafka's own names, and Java's rules for combining them.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Settings is a valid set of values. It never changes, and its zero value holds the defaults.
type Settings struct{ chosen map[string]string }

// With returns s changed by name=value pairs. An empty value restores the default.
func (s Settings) With(pairs ...string) (Settings, error) {
	changed := Settings{chosen: map[string]string{}}
	maps.Copy(changed.chosen, s.chosen)
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok {
			return s, fmt.Errorf("setting %q has no value: write name=value", name)
		}
		setting, err := find(name)
		if err != nil {
			return s, err
		}
		if value == "" {
			delete(changed.chosen, setting.Name)
		} else if changed.chosen[setting.Name], err = setting.check(value); err != nil {
			return s, fmt.Errorf("%s=%s: %w", name, value, err)
		}
	}
	if err := cmp.Or(changed.conflict(), changed.consumerConflict()); err != nil {
		return s, err
	}
	return changed, nil
}

var catalog = slices.Concat(ProducerCatalog, ConsumerCatalog, clientCatalog)

func find(name string) (Setting, error) {
	if meant, ok := aliases[name]; ok {
		name = meant
	}
	names := make([]string, len(catalog))
	for i, setting := range catalog {
		if setting.Name == name {
			return setting, nil
		}
		names[i] = setting.Name
	}
	if strings.HasPrefix(name, "ssl.") || strings.HasPrefix(name, "sasl.") {
		return Setting{}, fmt.Errorf("setting %q: TLS and SASL are not supported", name)
	}
	if nearest, ok := Nearest(name, names); ok {
		return Setting{}, fmt.Errorf("unknown setting %q: did you mean %s?", name, nearest)
	}
	return Setting{}, fmt.Errorf("unknown setting %q: the settings are %s", name, strings.Join(names, ", "))
}

// Chosen reports whether the user gave the setting a value.
func (s Settings) Chosen(name string) bool {
	_, ok := s.chosen[name]
	return ok
}

// Value is what is in force for a setting: chosen, implied by another, or the default.
func (s Settings) Value(name string) string {
	if value, ok := s.chosen[name]; ok {
		return value
	}
	switch {
	case name == Idempotence && s.againstIdempotence() != "":
		return "false"
	case name == Commit && s.chosen[AutoCommit] == "false":
		return string(CommitAfter)
	case name == Heartbeat && s.number(SessionTimeout) < (Settings{}).number(SessionTimeout):
		return strconv.Itoa(min(s.number(SessionTimeout)/3, Settings{}.number(name)))
	case name == DeliveryTimeout && s.leastDelivery() > (Settings{}).leastDelivery():
		return strconv.Itoa(max(s.leastDelivery(), Settings{}.number(name)))
	}
	setting, _ := find(name)
	return setting.Default
}

func (s Settings) number(name string) int {
	n, _ := strconv.Atoi(s.Value(name))
	return n
}

func (s Settings) millis(name string) time.Duration {
	return time.Duration(s.number(name)) * time.Millisecond
}

func (s Settings) pair(name string) string { return name + "=" + s.Value(name) }

func (s Settings) leastDelivery() int { return s.number(Linger) + s.number(RequestTimeout) }

// againstIdempotence returns the setting, with its value, that rules idempotence out.
func (s Settings) againstIdempotence() string {
	switch {
	case s.Value(Acks) != "all":
		return s.pair(Acks)
	case s.number(Retries) == 0:
		return s.pair(Retries)
	}
	return ""
}

func (s Settings) conflict() error {
	const mostInFlight = 5
	against := s.againstIdempotence()
	switch {
	case against != "" && s.chosen[Idempotence] == "true":
		return fmt.Errorf("%s conflicts with %s: idempotence needs acks=all and at least one retry", against, s.pair(Idempotence))
	case s.number(InFlight) > mostInFlight && s.chosen[Idempotence] != "false":
		return fmt.Errorf("%s needs %s=false: a broker remembers only a producer's last %d batches", s.pair(InFlight), Idempotence, mostInFlight)
	case s.Chosen(TransactionalID) && against != "":
		return fmt.Errorf("%s conflicts with %s: transactions need %s=true, which that turns off", against, s.pair(TransactionalID), Idempotence)
	case s.Chosen(TransactionalID) && s.Value(Idempotence) == "false":
		return fmt.Errorf("%s conflicts with %s: transactions need idempotence", s.pair(Idempotence), s.pair(TransactionalID))
	case s.number(DeliveryTimeout) < s.leastDelivery():
		return fmt.Errorf("%s is less than %s plus %s: lower those too", s.pair(DeliveryTimeout), s.pair(Linger), s.pair(RequestTimeout))
	}
	return nil
}

// Uncommitted reports whether reads include aborted and open transactions.
func (s Settings) Uncommitted() bool { return s.Value(Isolation) == "read_uncommitted" }

// ParseBrokers reads a list of host:port. A missing port is 9092.
func ParseBrokers(list string) ([]string, error) {
	var brokers []string
	for _, address := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\r' || r == '\n' }) {
		if scheme, rest, ok := strings.Cut(address, "://"); ok {
			if _, err := checkProtocol(scheme); err != nil {
				return nil, fmt.Errorf("broker %q: %w", address, err)
			}
			address = rest
		}
		if !strings.Contains(address, ":") || strings.HasSuffix(address, "]") {
			address += ":9092"
		}
		host, port, err := net.SplitHostPort(address)
		if number, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || number == 0 || host == "" {
			return nil, fmt.Errorf("broker %q is not host:port, such as localhost:9092", address)
		}
		brokers = append(brokers, address)
	}
	if len(brokers) == 0 {
		return nil, errors.New("the list of brokers is empty: give host:port, such as localhost:9092")
	}
	return brokers, nil
}
