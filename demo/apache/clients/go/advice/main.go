// Command advice runs jobs with Sarama or kafka-go, as its argument says.
// views/kit/findings/jobs_test.go describes them.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"github.com/segmentio/kafka-go"
)

const batchSize = 20

type job map[string]string

func main() {
	run := runSarama
	if os.Args[1] == "kafka-go" {
		run = runKafkaGo
	}
	stops := map[string]context.CancelFunc{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if stop, running := stops[lines.Text()]; running {
			stop()
			continue
		}
		j := job{}
		for field := range strings.SplitSeq(lines.Text(), "\t") {
			name, value, _ := strings.Cut(field, "=")
			j[name] = value
		}
		ctx, stop := context.WithCancel(context.Background())
		stops[j["id"]] = stop
		go func() {
			if err := run(ctx, j); err != nil && ctx.Err() == nil {
				j.say("failed " + err.Error())
				return
			}
			j.say("closed")
		}()
	}
}

func (j job) say(words string) { fmt.Println(j["id"], words) }

func (j job) number(name string) int {
	n, _ := strconv.Atoi(j[name])
	return n
}

func (j job) pause() { time.Sleep(time.Duration(j.number("pause")) * time.Millisecond) }

func (j job) values(first int) (values []string) {
	for n := range batchSize {
		values = append(values, fmt.Sprint(first+n, " ", strings.Repeat("x", j.number("padding"))))
	}
	return values
}

func keyOf(value string) string { return "key-" + strings.Fields(value)[0] }

// send makes one call for each value, or one for them all.
func (j job) send(values []string, call func(values []string) error) error {
	for _, value := range values {
		if j["wait"] != "batch" {
			if err := call([]string{value}); err != nil {
				return err
			}
		}
		j.pause()
	}
	if j["wait"] == "batch" {
		return call(values)
	}
	return nil
}

func (j job) sendAll(call func(values []string) error) error {
	for first := 0; first < j.number("records"); first += batchSize {
		if err := j.send(j.values(first), call); err != nil {
			return err
		}
	}
	return nil
}

// finish reports that the work is done, and keeps the client open until the job is stopped.
func (j job) finish(ctx context.Context, err error) error {
	if err == nil {
		j.say("done")
		<-ctx.Done()
	}
	return err
}

// expressions has the Go expressions that a setting may be, apart from numbers.
var expressions = map[string]reflect.Value{
	"true":                         reflect.ValueOf(true),
	"false":                        reflect.ValueOf(false),
	"time.Second":                  reflect.ValueOf(time.Second),
	"sarama.NoResponse":            reflect.ValueOf(sarama.NoResponse),
	"sarama.WaitForAll":            reflect.ValueOf(sarama.WaitForAll),
	"sarama.CompressionGZIP":       reflect.ValueOf(sarama.CompressionGZIP),
	"sarama.CompressionZSTD":       reflect.ValueOf(sarama.CompressionZSTD),
	"sarama.NewMurmur2Partitioner": reflect.ValueOf(sarama.NewMurmur2Partitioner),
	"kafka.RequireNone":            reflect.ValueOf(kafka.RequireNone),
	"kafka.RequireOne":             reflect.ValueOf(kafka.RequireOne),
	"kafka.RequireAll":             reflect.ValueOf(kafka.RequireAll),
	"kafka.Gzip":                   reflect.ValueOf(kafka.Gzip),
	"kafka.Murmur2Balancer{}":      reflect.ValueOf(kafka.Murmur2Balancer{}),
}

func evaluate(expression string) reflect.Value {
	digits, isDuration := strings.CutSuffix(expression, "*time.Millisecond")
	n, err := strconv.Atoi(digits)
	switch {
	case err != nil:
		return expressions[expression]
	case isDuration:
		return reflect.ValueOf(time.Duration(n) * time.Millisecond)
	}
	return reflect.ValueOf(n)
}

// configure assigns each setting with the prefix to the field of that name, in the first struct that has one.
func (j job) configure(prefix string, structs ...reflect.Value) error {
	for field, expression := range j {
		name, ours := strings.CutPrefix(field, prefix)
		if !ours {
			continue
		}
		target, value := findField(name, structs), evaluate(expression)
		if !target.IsValid() || !value.IsValid() || !value.Type().AssignableTo(target.Type()) {
			return fmt.Errorf("%s = %s would not compile", name, expression)
		}
		target.Set(value)
	}
	return nil
}

func findField(path string, structs []reflect.Value) reflect.Value {
	for _, pointer := range structs {
		field := pointer.Elem()
		for name := range strings.SplitSeq(path, ".") {
			if field.IsValid() {
				field = field.FieldByName(name)
			}
		}
		if field.IsValid() {
			return field
		}
	}
	return reflect.Value{}
}
