package conform

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// advertiseAsKafka claims Produce from version 0, as Apache Kafka does. Without that, librdkafka takes the broker for
// one that cannot decompress, and sends everything uncompressed. It also leaves out the telemetry APIs, which Kafka
// offers only when a plugin receives the metrics, and the versions that Kafka has removed.
func advertiseAsKafka(_ *Exchange, reply *kmsg.ApiVersionsResponse) {
	reply.ApiKeys = slices.DeleteFunc(reply.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool {
		return api.ApiKey == kmsg.GetTelemetrySubscriptions.Int16() || api.ApiKey == kmsg.PushTelemetry.Int16()
	})
	for i, api := range reply.ApiKeys {
		reply.ApiKeys[i].MinVersion = max(api.MinVersion, oldestVersions[kmsg.Key(api.ApiKey)])
		if api.ApiKey == kmsg.Produce.Int16() {
			reply.ApiKeys[i].MinVersion = 0
		}
	}
}

// hideFeaturesFromOldClients leaves out the features whose range starts at 0 below version 4 of ApiVersions.
// Java clients that ask with such a version throw an exception when they read that range.
func hideFeaturesFromOldClients(_ *Exchange, reply *kmsg.ApiVersionsResponse) {
	if reply.Version >= 4 {
		return
	}
	reply.SupportedFeatures = slices.DeleteFunc(reply.SupportedFeatures,
		func(feature kmsg.ApiVersionsResponseSupportedFeature) bool { return feature.MinVersion == 0 })
}
