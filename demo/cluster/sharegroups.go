package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// shareGroups keeps the share groups' start offsets and the groups' configs, which kfake stores only when it is closed.
// Without them a share group would begin again at the end of the log after a crash, and miss the records before it.
// Its JSON is a part of kfake's session file, and takes that file's place after a crash.
type shareGroups struct {
	Groups  map[string]shareGroup         `json:"shareGroups"`
	Configs map[string]map[string]*string `json:"groupConfigs"`

	mu    sync.Mutex
	path  string
	saved []byte
}

type shareGroup struct {
	Topics map[string]map[int32]sharePartition `json:"partitions"`
}

type sharePartition struct {
	StartOffset int64 `json:"spso"`
}

// loadShareGroups is called before kfake opens the folder. kfake removes its session file when it has read it.
func loadShareGroups(dir string) (*shareGroups, error) {
	s := &shareGroups{
		Groups:  map[string]shareGroup{},
		Configs: map[string]map[string]*string{},
		path:    filepath.Join(dir, "share-groups.json"),
	}
	session := filepath.Join(dir, kfakeFolder, "session_state.json")
	source := session
	data, err := os.ReadFile(source)
	if errors.Is(err, fs.ErrNotExist) {
		source = s.path
		if data, err = os.ReadFile(source); errors.Is(err, fs.ErrNotExist) {
			return s, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, s); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", source, err)
	}
	if source == session {
		return s, s.save()
	}
	return s, replaceFile(session, data)
}

func (s *shareGroups) save() error {
	data, err := json.Marshal(s)
	if err != nil || bytes.Equal(data, s.saved) {
		return err
	}
	s.saved = data
	return replaceFile(s.path, data)
}

// shareAPIs are those after which the file may be out of date.
var shareAPIs = []kmsg.Key{
	kmsg.ShareFetch, kmsg.ShareAcknowledge, kmsg.AlterShareGroupOffsets, kmsg.DeleteShareGroupOffsets,
	kmsg.DeleteGroups, kmsg.DeleteTopics, kmsg.IncrementalAlterConfigs,
}

// saveShareGroups stores what a request has changed. It is called before the reply is sent.
func (b *Brokers) saveShareGroups(request kmsg.Request) error {
	var moved, configured []string
	deletes := false
	switch request := request.(type) {
	case *kmsg.ShareFetchRequest:
		moved = append(moved, *cmp.Or(request.GroupID, new("")))
	case *kmsg.ShareAcknowledgeRequest:
		moved = append(moved, *cmp.Or(request.GroupID, new("")))
	case *kmsg.AlterShareGroupOffsetsRequest:
		moved = append(moved, request.GroupID)
	case *kmsg.IncrementalAlterConfigsRequest:
		for _, resource := range request.Resources {
			if resource.ResourceType == kmsg.ConfigResourceTypeGroupConfig {
				configured = append(configured, resource.ResourceName)
			}
		}
		// The cleaner's requests must not wait for the lock, whose holder may be behind them on the same connection.
		if configured == nil {
			return nil
		}
	default:
		deletes = true
	}
	s := b.shareGroups
	s.mu.Lock()
	defer s.mu.Unlock()
	if deletes {
		moved = slices.Collect(maps.Keys(s.Groups))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var err error
	for _, group := range configured {
		err = errors.Join(err, b.readGroupConfigs(ctx, group))
	}
	for _, group := range moved {
		err = errors.Join(err, b.readStartOffsets(ctx, group))
	}
	if err != nil {
		return err
	}
	b.whileOpen(func() {
		if err = s.save(); err != nil {
			b.failure.set(err)
		}
	})
	return err
}

func (b *Brokers) readStartOffsets(ctx context.Context, group string) error {
	var coordinator int32
	b.whileOpen(func() { coordinator = b.Fake.CoordinatorFor(group) })
	request := kmsg.NewPtrDescribeShareGroupOffsetsRequest()
	request.Groups = []kmsg.DescribeShareGroupOffsetsRequestGroup{{GroupID: group}}
	reply, err := request.RequestWith(ctx, b.client.SeedBrokers()[coordinator])
	if err != nil {
		return err
	}
	if err := kerr.ErrorForCode(reply.Groups[0].ErrorCode); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return err
	}
	topics := map[string]map[int32]sharePartition{}
	for _, topic := range reply.Groups[0].Topics {
		topics[topic.Topic] = map[int32]sharePartition{}
		for _, p := range topic.Partitions {
			if p.StartOffset >= 0 {
				topics[topic.Topic][p.Partition] = sharePartition{p.StartOffset}
			}
		}
	}
	if len(topics) == 0 {
		delete(b.shareGroups.Groups, group)
	} else {
		b.shareGroups.Groups[group] = shareGroup{topics}
	}
	return nil
}

func (b *Brokers) readGroupConfigs(ctx context.Context, group string) error {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group},
	}
	reply, err := request.RequestWith(ctx, b.client.SeedBrokers()[0])
	if err != nil {
		return err
	}
	configs := map[string]*string{}
	for _, config := range reply.Resources[0].Configs {
		if config.Source == kmsg.ConfigSourceGroupConfig {
			configs[config.Name] = config.Value
		}
	}
	b.shareGroups.Configs[group] = configs
	return nil
}
