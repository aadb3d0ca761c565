import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A producer and a consumer in Apache Kafka's own client. See run.
 *
 * <p>Settings may follow as name=value. With a transactional.id, all lines make one transaction. There are three more roles:
 * share is consume in a share group, stall is consume with a second's work for each record,
 * and renew is produce with a new producer for each line.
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

    static void share(Properties settings, String topic) {
        try (var consumer = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (true) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> System.out.println(record.value()));
            }
        }
    }
}
