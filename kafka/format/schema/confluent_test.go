package schema_test

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"batchscope/kafka/format/schema"
	"batchscope/kafka/kafkatest"
)

func TestAMapsEntryTypeHasNoIndex(t *testing.T) {
	registry := kafkatest.Registry(t)
	registry.SeedSchema("m", 1, 7, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax="proto3"; message M { map<string,int32> m = 1; message N {} }`})
	l := library(t, "schema.registry.url="+registry.URL())
	kafkatest.Equal(t, "written", encode(t, find(t, l, "m#M.N"), "{}"), []byte{0, 0, 0, 0, 7, 4, 0, 0})
	for writer, last := range map[string]byte{"Java": 0, "one that counts entries": 2} {
		decoded, err := l.Decode([]byte{0, 0, 0, 0, 7, 4, 0, last}, schema.Origin{}, true)
		kafkatest.Must(t, err)
		kafkatest.Equal(t, writer, decoded.Schema.Ref.Message, "M.N")
	}
}

func TestTheSchemaBytesHasALengthOnlyWithoutARegistry(t *testing.T) {
	registry := kafkatest.Registry(t)
	registry.SeedSchema("b", 1, 7, sr.Schema{Schema: `"bytes"`})
	l := library(t, "schema.registry.url="+registry.URL())
	data := encode(t, find(t, l, "b"), `"abc"`)
	kafkatest.Equal(t, "written", string(data), "\x00\x00\x00\x00\x07abc")
	decoded, err := l.Decode(data, schema.Origin{}, true)
	kafkatest.Must(t, err)
	kafkatest.Equal(t, "read", string(decoded.JSON), `"abc"`)
	local := inline(t, "b.avsc", `"bytes"`)
	kafkatest.Equal(t, "by a file", []string{string(encode(t, local, `"abc"`)), decode(t, local, data)}, []string{"\x06abc", `"abc"`})
}

func TestABusyRegistryIsAskedAgainAndThenTheNext(t *testing.T) {
	t.Parallel()
	value := []byte{0, 0, 0, 0, 1, 2}
	failing := func(status int, times int32) (url string, asked *atomic.Int32) {
		registry, asked := kafkatest.Registry(t), new(atomic.Int32)
		registry.SeedSchema("s", 1, 1, sr.Schema{Schema: `"int"`})
		registry.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			fails := asked.Add(1) <= times
			if fails {
				http.Error(w, "<html>", status)
			}
			return fails
		})
		return registry.URL(), asked
	}
	once, _ := failing(http.StatusTooManyRequests, 1)
	broken, askedBroken := failing(http.StatusBadGateway, 100)
	sound, _ := failing(0, 0)
	for _, urls := range []string{once, broken + "," + sound} {
		_, err := library(t, "schema.registry.url="+urls).Decode(value, schema.Origin{}, true)
		kafkatest.Must(t, err)
	}
	kafkatest.Equal(t, "requests to the broken one", askedBroken.Load(), 1)
	forbidding, askedForbidding := failing(http.StatusForbidden, 100)
	_, err := library(t, "schema.registry.url="+forbidding).Decode(value, schema.Origin{}, true)
	kafkatest.Equal(t, "a refusal is not the value's fault, and is not retried", errors.As(err, new(schema.UnavailableError)) && askedForbidding.Load() == 1, true)
}
