package conform

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

type (
	describedConfig = kmsg.DescribeConfigsResponseResourceConfig
	configSynonym   = kmsg.DescribeConfigsResponseResourceConfigConfigSynonym
)

// describeConfigs gives a topic all of Kafka's topic configs, with the values that are in force. kfake knows a quarter
// of them, and lists a broker's log.retention.ms beside a retention.ms that does not apply.
// It also reads an empty list of names as all names, and leaves out the synonyms unless they were asked for.
func describeConfigs(x *Exchange, request *kmsg.DescribeConfigsRequest) {
	wanted := make([][]string, len(request.Resources))
	for i := range request.Resources {
		wanted[i], request.Resources[i].ConfigNames = request.Resources[i].ConfigNames, nil
	}
	x.Changed = true
	later(x, func(reply *kmsg.DescribeConfigsResponse) {
		// kfake answers in the order of the request.
		for i := range min(len(reply.Resources), len(wanted)) {
			resource := &reply.Resources[i]
			if resource.ResourceType == kmsg.ConfigResourceTypeTopic && resource.ErrorCode == 0 {
				resource.Configs = configsInForce(
					valuesFrom(resource.Configs, kmsg.ConfigSourceDynamicTopicConfig),
					valuesFrom(resource.Configs, kmsg.ConfigSourceDynamicBrokerConfig))
			}
			resource.Configs = slices.DeleteFunc(resource.Configs, func(config describedConfig) bool {
				return len(wanted[i]) > 0 && !slices.Contains(wanted[i], config.Name)
			})
			if !request.IncludeSynonyms {
				for j := range resource.Configs {
					resource.Configs[j].ConfigSynonyms = nil
				}
			}
		}
	})
}

// describeCreatedTopics lists the configs of each new topic. kfake sends null for none, and gives the others no source.
// Java's Admin.createTopics throws an exception on either.
func describeCreatedTopics(x *Exchange, reply *kmsg.CreateTopicsResponse) {
	if reply.Version < 5 {
		return
	}
	onBroker := brokerConfigs(x)
	for i := range reply.Topics {
		topic := &reply.Topics[i]
		onTopic := map[string]*string{}
		for _, config := range topic.Configs {
			onTopic[config.Name] = config.Value
		}
		topic.Configs = []kmsg.CreateTopicsResponseTopicConfig{}
		if topic.ErrorCode != 0 {
			continue
		}
		for _, config := range configsInForce(onTopic, onBroker) {
			topic.Configs = append(topic.Configs, kmsg.CreateTopicsResponseTopicConfig{
				Name: config.Name, Value: config.Value, Source: int8(config.Source),
			})
		}
	}
}

// brokerConfigs returns the configs that are set on the brokers, or none if the cluster is closing.
func brokerConfigs(x *Exchange) map[string]*string {
	reply, err := x.cluster.Ask(x.broker, &kmsg.DescribeConfigsRequest{
		Version: 1, Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeBroker}},
	})
	if err != nil {
		return nil
	}
	var configs []describedConfig
	for _, resource := range reply.(*kmsg.DescribeConfigsResponse).Resources {
		configs = append(configs, resource.Configs...)
	}
	return valuesFrom(configs, kmsg.ConfigSourceDynamicBrokerConfig)
}

// valuesFrom picks the values that come from one source, including those that another source overrides.
func valuesFrom(configs []describedConfig, source kmsg.ConfigSource) map[string]*string {
	values := map[string]*string{}
	for _, config := range configs {
		for _, synonym := range config.ConfigSynonyms {
			if synonym.Source == source {
				values[synonym.Name] = synonym.Value
			}
		}
		if config.Source == source {
			values[config.Name] = config.Value
		}
	}
	return values
}

// configsInForce describes each topic config. Its synonyms are in order of precedence, so the first is in force.
func configsInForce(onTopic, onBroker map[string]*string) []describedConfig {
	var configs []describedConfig
	for _, name := range slices.Sorted(maps.Keys(topicConfigs)) {
		config := topicConfigs[name]
		var synonyms []configSynonym
		add := func(name string, value *string, source kmsg.ConfigSource) {
			if value != nil {
				synonyms = append(synonyms, configSynonym{Name: name, Value: value, Source: source})
			}
		}
		add(name, onTopic[name], kmsg.ConfigSourceDynamicTopicConfig)
		if config.onBroker != "" {
			add(config.onBroker, onBroker[config.onBroker], kmsg.ConfigSourceDynamicBrokerConfig)
			add(config.onBroker, &config.byDefault, kmsg.ConfigSourceDefaultConfig)
		} else if !config.internal {
			add(name, &config.byDefault, kmsg.ConfigSourceDefaultConfig)
		}
		if len(synonyms) > 0 {
			configs = append(configs, describedConfig{
				Name: name, Value: synonyms[0].Value, Source: synonyms[0].Source, ConfigType: config.kind,
				IsDefault: synonyms[0].Source == kmsg.ConfigSourceDefaultConfig, ConfigSynonyms: synonyms,
			})
		}
	}
	return configs
}
