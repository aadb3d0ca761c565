//go:build linux

package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"batchscope/kafka/kafkatest"
)

// route is a way to the brokers. pid is that of the process in between, or 0.
type route struct {
	name   string
	pid    int
	client func(...kgo.Opt) *kgo.Client
}

// throughProxy runs the program's proxy, and fails the benchmark if that drops an event.
func throughProxy(b *testing.B, program string, broker *kafkatest.Broker) route {
	command := exec.Command(program, "proxy", "--port", "0", "-b", broker.Bootstrap(), "--fail-on", "lost")
	var said strings.Builder
	command.Stderr = &said
	out, err := command.StdoutPipe()
	kafkatest.Must(b, err)
	kafkatest.Must(b, command.Start())
	lines := bufio.NewScanner(out)
	lines.Scan()
	address := lines.Text()
	b.Cleanup(func() {
		kafkatest.Must(b, command.Process.Signal(syscall.SIGTERM))
		for lines.Scan() {
			// The report must be read for the proxy to end.
			continue
		}
		if err := command.Wait(); err != nil {
			b.Errorf("the proxy: %v: %s", err, &said)
		}
	})
	return route{"proxy", command.Process.Pid, kafkatest.At(b, []string{address}).Client}
}

// throughToxiproxy has the client's dialer find its ports, since it rewrites no reply.
func throughToxiproxy(b *testing.B, broker *kafkatest.Broker) route {
	folder := kafkatest.NewFolder(b)
	install := exec.Command("go", "install", "github.com/Shopify/toxiproxy/v2/cmd/server@v2.11.0")
	install.Env = append(install.Environ(), "GOBIN="+folder.Dir)
	kafkatest.Must(b, install.Run())
	ports, free := map[string]string{}, kafkatest.FreeAddresses(b, len(broker.Addresses))
	var proxies []map[string]string
	for i, address := range broker.Addresses {
		ports[address], proxies = free[i], append(proxies, map[string]string{"name": fmt.Sprint(i), "listen": free[i], "upstream": address})
	}
	config, err := json.Marshal(proxies)
	kafkatest.Must(b, err)
	server := exec.CommandContext(b.Context(), filepath.Join(folder.Dir, "server"), "-host", "127.0.0.1", "-port", "0", "-config", folder.Write("proxies.json", string(config)))
	kafkatest.Must(b, server.Start())
	dialer := kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, ports[address])
	})
	return route{"toxiproxy", server.Process.Pid, func(options ...kgo.Opt) *kgo.Client { return broker.Client(append(options, dialer)...) }}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkProxy moves 300 MB of 1 KB records by each route in turn, and reports the medians.
func BenchmarkProxy(b *testing.B) {
	const records, size = 300_000, 1000
	program := kafkatest.Program(b)
	broker := kafkatest.ForLoad(b, program)
	routes := []route{{"direct", 0, broker.Client}, throughProxy(b, program, broker), throughToxiproxy(b, broker)}
	value := slices.Repeat(kafkatest.Order(1), 6)[:size]
	produce := func(r route, topic string, batchBytes int32) {
		client := r.client(kgo.ProducerBatchMaxBytes(batchBytes), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.DefaultProduceTopic(topic))
		defer client.Close()
		first := kgo.AbortingFirstErrPromise(client)
		for range records {
			client.Produce(b.Context(), &kgo.Record{Value: value}, first.Promise())
		}
		kafkatest.Must(b, first.Err())
	}
	written, stored := broker.Topic(1, "retention.bytes=16777216", "segment.bytes=8388608"), broker.Topic(1, "retention.bytes=-1")
	produce(routes[0], stored, 1_000_000)
	for _, work := range []struct {
		name string
		run  func(route)
	}{
		{"produce-16KB", func(r route) { produce(r, written, 16<<10) }},
		{"produce-1MB", func(r route) { produce(r, written, 1_000_000) }},
		{"fetch", func(r route) {
			client := r.client(kgo.ConsumeTopics(stored))
			defer client.Close()
			for read := 0; read < records; {
				read += client.PollFetches(b.Context()).NumRecords()
			}
		}},
	} {
		b.Run(work.name, func(b *testing.B) {
			figures := map[string][]float64{}
			for b.Loop() {
				for _, r := range routes {
					began, used := time.Now(), time.Duration(0)
					if r.pid != 0 {
						used = kafkatest.ProcessTime(b, r.pid)
					}
					work.run(r)
					figures[r.name+"-MB/s"] = append(figures[r.name+"-MB/s"], records*size/1e6/time.Since(began).Seconds())
					if r.pid != 0 {
						figures[r.name+"-CPU-s/GB"] = append(figures[r.name+"-CPU-s/GB"], (kafkatest.ProcessTime(b, r.pid)-used).Seconds()/(records*size/1e9))
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			for name, values := range figures {
				b.ReportMetric(median(values), name)
			}
		})
	}
	b.Run("latency", func(b *testing.B) { measureLatency(b, routes, written) })
}

// measureLatency sends 1,000 requests a second for five seconds by each route.
func measureLatency(b *testing.B, routes []route, topic string) {
	const requests = 5000
	figures := map[string][]float64{}
	for b.Loop() {
		for _, r := range routes {
			client, pace := r.client(kgo.DefaultProduceTopic(topic), kgo.ProducerLinger(0)), time.NewTicker(time.Millisecond)
			var millis []float64
			for range requests {
				<-pace.C
				began := time.Now()
				kafkatest.Must(b, client.ProduceSync(b.Context(), &kgo.Record{Value: kafkatest.Order(1)}).FirstErr())
				millis = append(millis, time.Since(began).Seconds()*1000)
			}
			client.Close()
			slices.Sort(millis)
			figures[r.name+"-p50-ms"] = append(figures[r.name+"-p50-ms"], millis[requests/2])
			figures[r.name+"-p99-ms"] = append(figures[r.name+"-p99-ms"], millis[requests*99/100])
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, values := range figures {
		b.ReportMetric(median(values), name)
	}
}

// BenchmarkSoakOfTheProxy has 100 producers send 20 records a second each, and 100 consumers read them, for ten minutes.
func BenchmarkSoakOfTheProxy(b *testing.B) {
	const pairs, minutes = 100, 10
	program := kafkatest.Program(b)
	broker := kafkatest.ForLoad(b, program)
	r, topic := throughProxy(b, program, broker), broker.Topic(pairs)
	ctx, stop := context.WithTimeout(b.Context(), minutes*time.Minute)
	defer stop()
	var clients sync.WaitGroup
	for n := range int32(pairs) {
		producer := r.client(kgo.ClientID(fmt.Sprint("writer-", n)), kgo.RecordPartitioner(kgo.ManualPartitioner()))
		consumer := r.client(kgo.ClientID(fmt.Sprint("reader-", n)), kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: {n: kgo.NewOffset()}}))
		clients.Go(func() {
			for pace, i := time.Tick(50*time.Millisecond), 0; ctx.Err() == nil; i++ {
				producer.Produce(ctx, &kgo.Record{Topic: topic, Partition: n, Key: fmt.Append(nil, i), Value: kafkatest.Order(i)}, nil)
				<-pace
			}
		})
		clients.Go(func() {
			for ctx.Err() == nil {
				consumer.PollFetches(ctx)
			}
		})
	}
	var samples []float64
	for pace := time.Tick(5 * time.Second); ctx.Err() == nil; <-pace {
		samples = append(samples, kafkatest.Megabytes(b, r.pid, "VmRSS"))
	}
	clients.Wait()
	kafkatest.ReportQuarters(b, samples)
	b.ReportMetric(kafkatest.Megabytes(b, r.pid, "VmHWM"), "peak-MB")
	b.ReportMetric(kafkatest.ProcessTime(b, r.pid).Seconds()/(minutes*60)*100, "%-of-a-core")
}
