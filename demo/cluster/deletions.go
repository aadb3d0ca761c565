package cluster

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"batchscope/kafka"
)

// deletions keeps what kfake stores only when it is closed, so that it stays deleted after a crash.
// It is a file in the folder: its JSON names must not change.
type deletions struct {
	// Topics holds log start offsets, which DeleteRecords and retention move.
	Topics map[string]logStarts `json:"topics"`
	// Groups holds the time at which each was deleted, in Unix milliseconds.
	Groups map[string]int64 `json:"groups"`

	mu    sync.Mutex
	dir   string
	saved []byte
}

type logStarts struct {
	// ID tells a topic from an earlier one of the same name.
	ID      string          `json:"id"`
	Offsets map[int32]int64 `json:"log_start_offsets"`
}

const deletionsFile, kfakeFolder = "deletions.json", "kafka"

// partitionsDir holds a folder for each partition.
func partitionsDir(dir string) string { return filepath.Join(dir, kfakeFolder, "partitions") }

func partitionDir(dir string, at kafka.TopicPartition) string {
	return filepath.Join(partitionsDir(dir), fmt.Sprintf("%s-%d", url.PathEscape(at.Topic), at.Partition))
}

// loadDeletions is called before kfake opens the folder.
func loadDeletions(dir string) (*deletions, error) {
	d, path := &deletions{dir: dir}, filepath.Join(dir, deletionsFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return d, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, d); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	topics, err := d.storedTopics()
	for name, starts := range d.Topics {
		for partition, start := range starts.Offsets {
			if err == nil && topics[name] == starts.ID {
				err = keepEnd(partitionDir(dir, kafka.TopicPartition{Topic: name, Partition: partition}), start)
			}
		}
	}
	return d, err
}

// storedTopics gives each topic's id by its name. It reads kfake's file, since kfake cannot be asked for a list of its topics.
func (d *deletions) storedTopics() (map[string]string, error) {
	var stored struct {
		Topics []struct {
			Name string `json:"name"`
			ID   []byte `json:"id"`
		} `json:"topics"`
	}
	data, err := os.ReadFile(filepath.Join(d.dir, kfakeFolder, "topics.json"))
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	ids := map[string]string{}
	for _, topic := range stored.Topics {
		ids[topic.Name] = hex.EncodeToString(topic.ID)
	}
	return ids, err
}

// keepEnd gives a partition that has no batches an empty one before its log start offset. kfake would begin it again from offset 0.
func keepEnd(partitionDir string, start int64) error {
	entries, err := os.ReadDir(partitionDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		info, err := entry.Info()
		return strings.HasSuffix(entry.Name(), ".dat") && (err != nil || info.Size() > 0)
	}) {
		return err
	}
	const lengthAt, crcAt = 8, 17
	empty := (&kmsg.RecordBatch{FirstOffset: start - 1, Magic: 2, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1}).AppendTo(nil)
	binary.BigEndian.PutUint32(empty[lengthAt:], uint32(len(empty[lengthAt+4:])))
	binary.BigEndian.PutUint32(empty[crcAt:], crc32.Checksum(empty[crcAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return os.WriteFile(filepath.Join(partitionDir, fmt.Sprintf("%d.dat", start-1)), empty, 0o600)
}

// deleteRecordsAgain is called before any client is served.
func (d *deletions) deleteRecordsAgain(fake *kfake.Cluster) (err error) {
	for name, starts := range d.Topics {
		if topic := fake.TopicInfo(name); topic == nil || hex.EncodeToString(topic.TopicID[:]) != starts.ID {
			continue
		}
		for _, p := range fake.PartitionInfos(name) {
			// The end is before the start if the machine went down before the log had reached the disk.
			if start := min(starts.Offsets[p.Partition], p.HighWatermark); start > p.LogStartOffset {
				err = errors.Join(err, fake.DeleteRecords(name, p.Partition, start))
			}
		}
	}
	return err
}

// deleteGroupsAgain keeps the commits that a new group of the same name has made since.
func (d *deletions) deleteGroupsAgain(ctx context.Context, fake *kfake.Cluster, admin *kadm.Client) error {
	d.mu.Lock()
	var steps []func() error
	for name, deletedAt := range d.Groups {
		group := fake.GroupInfo(name)
		if group == nil {
			delete(d.Groups, name)
			continue
		}
		var old kadm.TopicsSet
		isNew := false
		for topic, commits := range group.Commits {
			for partition, commit := range commits {
				if commit.At.UnixMilli() > deletedAt {
					isNew = true
				} else {
					old.Add(topic, partition)
				}
			}
		}
		steps = append(steps, func() (err error) {
			if !isNew {
				_, err = admin.DeleteGroups(ctx, name)
			} else if len(old) > 0 {
				_, err = admin.DeleteOffsets(ctx, name, old)
			}
			return err
		})
	}
	// The requests come back to this file, so they are made without the lock.
	d.mu.Unlock()
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// save stores the log start offsets as they are now, and the groups that have just been deleted.
func (d *deletions) save(fake *kfake.Cluster, deletedGroups ...string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	topics, err := d.storedTopics()
	if err != nil {
		return err
	}
	d.Topics = map[string]logStarts{}
	for name, id := range topics {
		starts := logStarts{id, map[int32]int64{}}
		for _, p := range fake.PartitionInfos(name) {
			if p.LogStartOffset > 0 {
				starts.Offsets[p.Partition] = p.LogStartOffset
				d.Topics[name] = starts
			}
		}
	}
	if len(deletedGroups) > 0 {
		if d.Groups == nil {
			d.Groups = map[string]int64{}
		}
		for _, name := range deletedGroups {
			d.Groups[name] = time.Now().UnixMilli()
		}
		// A commit that follows the reply must have a later time.
		time.Sleep(time.Millisecond)
	}
	data, err := json.Marshal(d)
	if err != nil || bytes.Equal(data, d.saved) {
		return err
	}
	d.saved = data
	return replaceFile(filepath.Join(d.dir, deletionsFile), data)
}

// replaceFile leaves the old contents or the new, whenever the process ends.
func replaceFile(path string, data []byte) error {
	file, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
