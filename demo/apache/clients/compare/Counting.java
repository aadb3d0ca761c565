import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/** A Streams application on the classic protocol, with a repartition topic and a changelog. */
record Counting(Scenario s, String stateDir) {
    void run() throws Exception {
        count(List.of("a", "b", "a"), Map.of("a", "2", "b", "1"));
        // The second run has an empty store, and restores it from the changelog.
        count(List.of("b", "c"), Map.of("a", "2", "b", "2", "c", "1"));
        Scenario.print("internal topics", s.admin.listTopics().names().get().stream()
            .filter(topic -> topic.startsWith(s.name("counter"))).sorted().toList());
    }

    void count(List<String> words, Map<String, String> wanted) throws Exception {
        try (var producer = s.producer()) {
            words.forEach(word -> producer.send(new ProducerRecord<>(s.name("words"), word)));
        }
        var builder = new StreamsBuilder();
        builder.<String, String>stream(s.name("words"))
            .groupBy((key, word) -> word)
            .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
            .toStream()
            .mapValues(count -> count.toString())
            .to(s.name("counts"));
        var settings = s.settings(
            "application.id=" + s.name("counter"), "processing.guarantee=exactly_once_v2",
            "state.dir=" + Files.createTempDirectory(Path.of(stateDir), "state"),
            "default.key.serde=" + Serdes.StringSerde.class.getName(),
            "default.value.serde=" + Serdes.StringSerde.class.getName(),
            "transaction.timeout.ms=60000",
            // With an instance id, the second run need not wait for the session of the first to end.
            "group.instance.id=only");
        try (var streams = new KafkaStreams(builder.build(), settings);
            var consumer = s.consumer("isolation.level=read_committed")) {
            streams.start();
            consumer.assign(List.of(s.partition("counts", 0)));
            var counts = new TreeMap<String, String>();
            Scenario.await("counts", new TreeMap<>(wanted), () -> {
                if (streams.state() == KafkaStreams.State.ERROR) {
                    throw new IllegalStateException("the Streams application has failed");
                }
                consumer.poll(Scenario.POLL).forEach(record -> counts.put(record.key(), record.value()));
                return counts;
            });
        }
    }
}
