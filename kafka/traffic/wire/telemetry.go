package wire

import (
	"math"
	"slices"
	"strconv"
	"strings"

	otlp "go.opentelemetry.io/proto/otlp/metrics/v1"
	"google.golang.org/protobuf/proto"

	"batchscope/kafka/traffic/event"
)

// A Java consumer reports about a hundred metrics, and some more for each partition.
const mostLabelled, mostMetrics = 300, 1000

// ReadTelemetry reads the uncompressed payload of a PushTelemetry request. It leaves out the values that are not numbers.
func ReadTelemetry(payload []byte) (*event.Telemetry, error) {
	var data otlp.MetricsData
	if err := proto.Unmarshal(payload, &data); err != nil {
		return nil, err
	}
	telemetry, labelled := &event.Telemetry{Metrics: map[string]float64{}}, 0
	for _, resource := range data.GetResourceMetrics() {
		for _, scope := range resource.GetScopeMetrics() {
			for _, metric := range scope.GetMetrics() {
				for _, point := range slices.Concat(metric.GetGauge().GetDataPoints(), metric.GetSum().GetDataPoints()) {
					labels, value := labelsOf(point), point.GetAsDouble()+float64(point.GetAsInt())
					if labels != "" {
						labelled++
					}
					switch {
					case math.IsNaN(value) || math.IsInf(value, 0):
					case labels != "" && labelled > mostLabelled || len(telemetry.Metrics) == mostMetrics:
						telemetry.Omitted++
					default:
						telemetry.Metrics[metric.GetName()+labels] = value
					}
				}
			}
		}
	}
	return telemetry, nil
}

func labelsOf(point *otlp.NumberDataPoint) string {
	var labels []string
	for _, label := range point.GetAttributes() {
		value := label.GetValue().GetStringValue()
		if value == "" {
			value = strconv.FormatInt(label.GetValue().GetIntValue(), 10)
		}
		labels = append(labels, label.GetKey()+"="+value)
	}
	if labels == nil {
		return ""
	}
	slices.Sort(labels)
	return "{" + strings.Join(labels, ",") + "}"
}
