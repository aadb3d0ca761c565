package cleaner

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// hiddenConfig is a topic config that holds, as a JSON object, the topic's own value of each config that is overridden,
// or null if it has none. kfake stores it in one write with the overrides. Folders hold it, so it must not change.
const hiddenConfig = "batchscope.overridden.configs"

type configChange = kmsg.IncrementalAlterConfigsRequestResourceConfig

// TopicInfo is kfake's TopicInfo with the configs that clients have set, and without the cleaner's overrides.
func TopicInfo(fake *kfake.Cluster, name string) *kfake.TopicInfo {
	return withOwnConfigs(fake.TopicInfo(name))
}

func withOwnConfigs(info *kfake.TopicInfo) *kfake.TopicInfo {
	if info != nil {
		info.Configs = ownConfigs(info.Configs)
	}
	return info
}

func ownConfigs(stored map[string]*string) map[string]*string {
	own := maps.Clone(stored)
	if hidden := stored[hiddenConfig]; hidden != nil && json.Unmarshal([]byte(*hidden), &own) == nil {
		delete(own, hiddenConfig)
		maps.DeleteFunc(own, func(_ string, value *string) bool { return value == nil })
	}
	return own
}

// ShowOwnConfigs takes the overrides out of kfake's reply to a request for all configs.
func ShowOwnConfigs(reply *kmsg.DescribeConfigsResponse) {
	for i := range reply.Resources {
		resource := &reply.Resources[i]
		stored := map[string]*string{}
		for _, config := range resource.Configs {
			if config.Source == kmsg.ConfigSourceDynamicTopicConfig {
				stored[config.Name] = config.Value
			}
		}
		own := ownConfigs(stored)
		var shown []kmsg.DescribeConfigsResponseResourceConfig
		for _, config := range resource.Configs {
			if config.Source == kmsg.ConfigSourceDynamicTopicConfig {
				if config.Value = own[config.Name]; config.Value == nil {
					continue
				}
			}
			shown = append(shown, config)
		}
		resource.Configs = shown
	}
}

// overridden gives the configs with which kfake does to the topic only what this Clean has decided.
func (t *topic) overridden() map[string]*string {
	wanted := map[string]string{retentionMs: "-1", retentionBytes: strconv.FormatInt(t.policy.mostBytes, 10)}
	wanted[cleanupPolicy] = "delete"
	if t.compacting {
		keptMs := t.policy.deleteRetentionMs
		if t.oldestTombstone != nil {
			// kfake counts from a tombstone's timestamp. The margin is for the time until it reads its own clock.
			keptMs = max(keptMs, time.Now().Add(time.Minute).UnixMilli()-max(*t.oldestTombstone, -largest))
		}
		wanted[cleanupPolicy], wanted[deleteRetentionMs] = "compact", strconv.FormatInt(keptMs, 10)
	}
	configs, hidden := ownConfigs(t.stored), map[string]*string{}
	for name, value := range wanted {
		inForce := t.policy.values[name]
		// For these two, kfake does not follow the brokers' configs.
		if configs[name] == nil && (name == cleanupPolicy || name == deleteRetentionMs) {
			inForce = usedConfigs[name].byDefault
		}
		if value != inForce {
			hidden[name], configs[name] = configs[name], &value
		}
	}
	if len(hidden) > 0 {
		// A map of strings always has an encoding.
		encoded, _ := json.Marshal(hidden)
		configs[hiddenConfig] = new(string(encoded))
	}
	return configs
}

// override gives every topic its overrides. After an error, kfake must not be told to clean.
func (c *Cleaner) override(ctx context.Context, topics []*topic) error {
	var resources []kmsg.IncrementalAlterConfigsRequestResource
	wanted := map[string]map[string]*string{}
	for _, t := range topics {
		configs := t.overridden()
		if changes := changesBetween(t.stored, configs); len(changes) > 0 {
			wanted[t.name] = configs
			resources = append(resources, kmsg.IncrementalAlterConfigsRequestResource{
				ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: t.name, Configs: changes,
			})
		}
	}
	if err := c.alter(ctx, resources); err != nil {
		return err
	}
	for name, configs := range wanted {
		if info := c.Fake.TopicInfo(name); info != nil && len(changesBetween(info.Configs, configs)) > 0 {
			return fmt.Errorf("kfake did not change the configs of topic %s", name)
		}
	}
	return nil
}

func changesBetween(from, to map[string]*string) []configChange {
	var changes []configChange
	for name := range from {
		if _, kept := to[name]; !kept {
			changes = append(changes, configChange{Name: name, Op: kmsg.IncrementalAlterConfigOpDelete})
		}
	}
	for name, value := range to {
		if value != nil && (from[name] == nil || *from[name] != *value) {
			changes = append(changes, configChange{Name: name, Op: kmsg.IncrementalAlterConfigOpSet, Value: value})
		}
	}
	return changes
}

// alter sends an empty request, which is filled in when it reaches kfake. The checks on the way refuse hiddenConfig.
func (c *Cleaner) alter(ctx context.Context, resources []kmsg.IncrementalAlterConfigsRequestResource) error {
	c.ownChanges.Store(&resources)
	defer c.ownChanges.Store(nil)
	_, err := kmsg.NewPtrIncrementalAlterConfigsRequest().RequestWith(ctx, c.Client.SeedBrokers()[0])
	return err
}

func isOwnAlter(request kmsg.Request) bool {
	alter, ok := request.(*kmsg.IncrementalAlterConfigsRequest)
	return ok && len(alter.Resources) == 0
}

// prepareIncrementalAlter takes the overrides off a topic, so that a client's changes apply to the topic's own configs.
func (c *Cleaner) prepareIncrementalAlter(request *kmsg.IncrementalAlterConfigsRequest) {
	if isOwnAlter(request) {
		if changes := c.ownChanges.Swap(nil); changes != nil {
			request.Resources = *changes
		}
		return
	}
	for i := range request.Resources {
		resource := &request.Resources[i]
		if resource.ResourceType == kmsg.ConfigResourceTypeBroker {
			c.brokerAltered.Store(true)
			resource.Configs = append(resource.Configs, configChange{Name: backoffConfig, Value: new(never)})
		}
		if resource.ResourceType != kmsg.ConfigResourceTypeTopic {
			continue
		}
		if info := c.Fake.TopicInfo(resource.ResourceName); info != nil {
			resource.Configs = append(changesBetween(info.Configs, ownConfigs(info.Configs)), resource.Configs...)
		}
	}
}

// prepareAlter has nothing to do for a topic, since this request replaces all of its configs, hiddenConfig included.
func (c *Cleaner) prepareAlter(request *kmsg.AlterConfigsRequest) {
	for i := range request.Resources {
		resource := &request.Resources[i]
		if resource.ResourceType != kmsg.ConfigResourceTypeBroker {
			continue
		}
		c.brokerAltered.Store(true)
		var configs []kmsg.AlterConfigsRequestResourceConfig
		for name, value := range BrokerConfigs() {
			configs = append(configs, kmsg.AlterConfigsRequestResourceConfig{Name: name, Value: &value})
		}
		// The last value of a config is the one that kfake keeps.
		resource.Configs = slices.Concat(configs, resource.Configs,
			[]kmsg.AlterConfigsRequestResourceConfig{{Name: backoffConfig, Value: new(never)}})
	}
}
