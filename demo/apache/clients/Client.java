import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/**
 * A producer and a consumer in Apache Kafka's own client. See run.
 *
 * <p>Settings may follow as name=value. With a transactional.id, all lines make one transaction. There are more roles:
 * share is consume in a share group, which holds on to a record whose value is "hold"; stall is consume with a second's work
 * for each record; renew is produce with a new producer for each line; and streams is a Kafka Streams application under KIP-1071,
 * which counts each value of TOPIC into TOPIC-counts.
 */
public class Client {
    public static void main(String[] args) throws Exception {
        var settings = new Properties();
        settings.put("bootstrap.servers", args[1]);
        for (int i = 3; i < args.length; i++) {
            var pair = args[i].split("=", 2);
            settings.put(pair.length == 2 ? pair[0] : "group.id", pair[pair.length - 1]);
        }
        var topic = args[2];
        var lines = new BufferedReader(new InputStreamReader(System.in)).lines();
        switch (args[0]) {
            case "produce" -> produce(settings, topic, lines::iterator);
            case "renew" -> lines.forEach(line -> produce(settings, topic, List.of(line)));
            case "consume" -> consume(settings, topic, 0);
            case "stall" -> consume(settings, topic, 1000);
            case "share" -> share(settings, topic);
            case "streams" -> streams(settings, topic);
            default -> throw new IllegalArgumentException("there is no role " + args[0]);
        }
    }

    static void produce(Properties settings, String topic, Iterable<String> lines) {
        boolean transactional = settings.containsKey("transactional.id");
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            if (transactional) {
                producer.initTransactions();
                producer.beginTransaction();
            }
            for (var line : lines) {
                var parts = line.split(":", 2);
                producer.send(new ProducerRecord<>(topic, parts[0], parts[1]), (stored, failure) -> {
                    if (failure != null) {
                        failure.printStackTrace();
                        Runtime.getRuntime().halt(1);
                    }
                });
            }
            if (transactional) {
                producer.commitTransaction();
            }
        }
    }

    static void consume(Properties settings, String topic, long workMillis) throws InterruptedException {
        settings.put("auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (true) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    System.out.println(record.value());
                    Thread.sleep(workMillis);
                }
            }
        }
    }

    static void streams(Properties settings, String topic) {
        settings.put("application.id", settings.remove("group.id"));
        settings.putIfAbsent("group.protocol", "streams");
        settings.put("commit.interval.ms", "200");
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        var builder = new StreamsBuilder();
        builder.<String, String>stream(topic)
            .groupBy((key, value) -> value)
            .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
            .toStream()
            .mapValues(count -> count.toString())
            .to(topic + "-counts");
        new KafkaStreams(builder.build(), settings).start();
    }

    static void share(Properties settings, String topic) throws InterruptedException {
        try (var consumer = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (true) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    System.out.println(record.value());
                    if (record.value().equals("hold")) {
                        Thread.sleep(Long.MAX_VALUE);
                    }
                }
            }
        }
    }
}
