package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"batchscope/demo/cluster"
	"batchscope/kafka"
	"batchscope/kafka/delivery"
	"batchscope/kafka/traffic/journal"
	"batchscope/kafka/traffic/live"
	"batchscope/state/configfile"
)

// testSites gives each scenario a cluster: the one that the config names, or else new embedded brokers.
type testSites struct{ config kafka.Config }

// testSites refuses a named cluster that the test may not write to. It does not connect.
func (s *shared) testSites(f *testFlags, scenarios []delivery.Scenario) (testSites, error) {
	config, err := s.config()
	if err != nil || config.Brokers == nil {
		return testSites{config}, err
	}
	address := strings.Join(config.Brokers, ",")
	instead := "To use an embedded cluster instead, " + s.howToEmbed()
	switch {
	case config.ReadOnly:
		err = fmt.Errorf("the test must write to %s: %w. %s", address, kafka.ErrReadOnly, instead)
	case f.parallel > 1:
		err = badFlag("parallel", fmt.Errorf("scenarios cannot run at once on %s, because they would share "+
			"its topics and groups. %s", address, instead))
	case !f.yes:
		err = misuse(fmt.Sprintf("nothing was run. On %s, %s Add --yes to allow this. %s",
			address, describeHarm(f, scenarios), instead))
	}
	return testSites{config}, err
}

// describeHarm says what the scenarios would do to a cluster.
func describeHarm(f *testFlags, scenarios []delivery.Scenario) string {
	sentences := []string{
		fmt.Sprintf("the test would write %d records to the topic %s for each scenario (%d in all), "+
			"and they would stay there.", f.records, f.topic, f.records*len(scenarios)),
		"It would commit offsets for your service's group, and your service would write its outputs.",
	}
	if len(scenarios) > 1 {
		sentences = append(sentences, "It makes the service fail on purpose, so real records that the service handles "+
			"meanwhile can be lost or repeated.")
	}
	if slices.Contains(scenarios, delivery.Aborted) {
		sentences = append(sentences, fmt.Sprintf("The scenario aborted adds %d aborted records.", f.records))
	}
	if slices.Contains(scenarios, delivery.BadRecord) {
		sentences = append(sentences,
			"The scenario bad-record leaves a value that cannot be parsed, which can stop other consumers.")
	}
	return strings.Join(sentences, " ")
}

// howToEmbed ends a sentence that says how to name no cluster.
func (s *shared) howToEmbed() string {
	const embedded = "--profile " + configfile.EmbeddedProfile
	switch {
	case s.given("brokers"):
		return "replace -b with " + embedded
	case s.given("config"):
		return "replace -F with " + embedded
	}
	return "use " + embedded
}

// checkTopic refuses a named cluster that lacks the input topic.
func (t testSites) checkTopic(ctx context.Context, topic string) error {
	if t.config.Brokers == nil {
		return nil
	}
	opened, err := open(t.config)
	if err != nil {
		return err
	}
	defer opened.Close()
	_, err = opened.Topic(ctx, topic)
	if problem, is := errors.AsType[*kafka.Problem](err); is && kafka.IsUnknownTopic(err) {
		return &kafka.Problem{
			What: problem.What, Cause: problem.Cause,
			Try: "The test creates no topic on your cluster. Check the name, or create the topic with " +
				"`batchscope topics create " + topic + "` and the same connection flags",
		}
	}
	return err
}

// open returns a site that lacks only its Output, and the source that can record it.
func (t testSites) open() (site delivery.Site, source *live.Source, stop func(), err error) {
	site.Journal = &journal.Journal{}
	if t.config.Brokers != nil {
		if site.Cluster, err = open(t.config); err != nil {
			return site, nil, nil, err
		}
		return site, live.New(site.Cluster, site.Journal), site.Cluster.Close, nil
	}
	brokers, err := cluster.StartBrokers(cluster.Options{CreateTopics: true, FenceCrashedAfter: time.Second})
	if err != nil {
		return site, nil, nil, fmt.Errorf("failed to start the embedded cluster: %w", err)
	}
	config := brokers.ClientConfig()
	config.Log = t.config.Log
	if site.Cluster, err = open(config); err != nil {
		brokers.Close()
		return site, nil, nil, err
	}
	source = live.New(site.Cluster, site.Journal)
	site.Brokers = controlEmbedded(brokers, source)
	return site, source, func() {
		site.Cluster.Close()
		brokers.Close()
	}, nil
}
