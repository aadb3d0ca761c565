//go:build apache

package findings_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// franzGoOption returns the option that a piece of Go source makes.
func franzGoOption(name, argument string) (kgo.Opt, error) {
	if digits, isDuration := strings.CutSuffix(argument, "*time.Millisecond"); isDuration {
		millis, err := strconv.Atoi(digits)
		duration := time.Duration(millis) * time.Millisecond
		option, known := map[string]kgo.Opt{
			"kgo.ProducerLinger":    kgo.ProducerLinger(duration),
			"kgo.SessionTimeout":    kgo.SessionTimeout(duration),
			"kgo.HeartbeatInterval": kgo.HeartbeatInterval(duration),
			"kgo.MetadataMaxAge":    kgo.MetadataMaxAge(duration),
		}[name]
		if known {
			return option, err
		}
	}
	switch source := name + "(" + argument + ")"; source {
	case "kgo.DisableIdempotentWrite()":
		return kgo.DisableIdempotentWrite(), nil
	case "kgo.MaxProduceRequestsInflightPerBroker(10)":
		return kgo.MaxProduceRequestsInflightPerBroker(10), nil
	case "kgo.RequiredAcks(kgo.NoAck())":
		return kgo.RequiredAcks(kgo.NoAck()), nil
	case "kgo.RequiredAcks(kgo.LeaderAck())":
		return kgo.RequiredAcks(kgo.LeaderAck()), nil
	case "kgo.RequiredAcks(kgo.AllISRAcks())":
		return kgo.RequiredAcks(kgo.AllISRAcks()), nil
	case "kgo.ProducerBatchCompression(kgo.NoCompression())":
		return kgo.ProducerBatchCompression(kgo.NoCompression()), nil
	case "kgo.ProducerBatchCompression(kgo.GzipCompression())":
		return kgo.ProducerBatchCompression(kgo.GzipCompression()), nil
	case "kgo.ProducerBatchCompression(kgo.ZstdCompression())":
		return kgo.ProducerBatchCompression(kgo.ZstdCompression()), nil
	case "kgo.RecordPartitioner(custom)":
		castagnoli := func(key []byte) uint32 { return crc32.Checksum(key, crc32.MakeTable(crc32.Castagnoli)) }
		return kgo.RecordPartitioner(kgo.StickyKeyPartitioner(kgo.SaramaHasher(castagnoli))), nil
	case "kgo.ServerSideBalancer()":
		return kgo.ServerSideBalancer(), nil
	default:
		return nil, fmt.Errorf("%s is not an option that this test knows", source)
	}
}

type franzGoJob struct {
	job
	*kgo.Client
}

func runFranzGo(ctx context.Context, j job, say func(string)) error {
	options := []kgo.Opt{
		kgo.SeedBrokers(j.bootstrap), kgo.ClientID(j.id), kgo.DefaultProduceTopic(j.output),
		kgo.MetadataMinAge(50 * time.Millisecond), kgo.AlwaysRetryEOF(),
	}
	chosen := j.clone().producer
	maps.Copy(chosen, j.consumer)
	for name, argument := range chosen {
		option, err := franzGoOption(name, argument)
		if err != nil {
			return err
		}
		options = append(options, option)
	}
	switch j.role {
	case transact:
		options = append(options, kgo.TransactionalID(j.id))
	case consume, relay:
		options = append(options, kgo.ConsumerGroup(j.id), kgo.ConsumeTopics(j.input), kgo.DisableAutoCommit())
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return err
	}
	defer client.Close()
	switch f := (franzGoJob{j, client}); j.role {
	case produce:
		err = errors.Join(f.send(ctx, numbered(0, j.records, j.padding)), f.Flush(ctx))
	case transact:
		err = f.transact(ctx)
	default:
		return f.consume(ctx, say)
	}
	if err == nil {
		say("done")
		<-ctx.Done()
	}
	return err
}

// numbered makes records as every job does.
func numbered(first, count, padding int) (records []*kgo.Record) {
	for n := first; n < first+count; n++ {
		value := fmt.Sprint(n, " ", strings.Repeat("x", padding))
		records = append(records, kgo.KeyStringRecord(fmt.Sprint("key-", n), value))
	}
	return records
}

func (f franzGoJob) send(ctx context.Context, records []*kgo.Record) (err error) {
	for i, record := range records {
		switch {
		case f.wait == waitAtEnd:
			// The test finds a record that failed by reading the log.
			f.Produce(ctx, record, nil)
		case f.wait == waitForRecord:
			err = errors.Join(err, f.ProduceSync(ctx, record).FirstErr())
		case (i+1)%jobBatch == 0 || i+1 == len(records):
			err = errors.Join(err, f.ProduceSync(ctx, records[i-i%jobBatch:i+1]...).FirstErr())
		}
		// This is the application's work, and no wait for a state.
		time.Sleep(time.Duration(f.pause) * time.Millisecond)
	}
	return err
}

func (f franzGoJob) transact(ctx context.Context) error {
	for i, end := range []string{f.onSuccess, f.onFailure} {
		err := errors.Join(f.BeginTransaction(), f.send(ctx, numbered(i*jobBatch, jobBatch, 0)))
		switch end {
		case "Flush kgo.TryCommit":
			err = errors.Join(err, f.Flush(ctx), f.EndTransaction(ctx, kgo.TryCommit))
		case "AbortBufferedRecords kgo.TryAbort":
			err = errors.Join(err, f.AbortBufferedRecords(ctx), f.EndTransaction(ctx, kgo.TryAbort))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f franzGoJob) consume(ctx context.Context, say func(string)) error {
	for ctx.Err() == nil {
		var forwarded []*kgo.Record
		records := f.PollRecords(ctx, jobBatch).Records()
		for _, record := range records {
			say("processed " + string(record.Value))
			forwarded = append(forwarded, kgo.KeySliceRecord(record.Key, record.Value))
			if f.commit == commitRecord {
				if err := f.CommitRecords(ctx, record); err != nil {
					return err
				}
			}
		}
		if f.role == relay {
			if err := f.send(ctx, forwarded); err != nil {
				return err
			}
		}
		if f.commit == commitBatch {
			// A member that has lost its place in the group cannot commit, and joins again by itself.
			_ = f.CommitRecords(ctx, records...)
		}
	}
	return nil
}
