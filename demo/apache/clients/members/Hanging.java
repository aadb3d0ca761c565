import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A consumer in each group protocol that hangs on its first record. The arguments are BOOTSTRAP TOPIC GROUP. */
public class Hanging {
    public static void main(String[] args) {
        for (var protocol : List.of("classic", "consumer")) {
            new Thread(() -> hang(args[0], args[1], args[2], protocol)).start();
        }
    }

    static void hang(String bootstrap, String topic, String group, String protocol) {
        Map<String, Object> settings = Map.of(
            "bootstrap.servers", bootstrap,
            "client.id", "java-" + protocol,
            "group.id", group + "-" + protocol,
            "group.protocol", protocol,
            "auto.offset.reset", "earliest",
            "max.poll.interval.ms", "6000");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (consumer.poll(Duration.ofMillis(200)).isEmpty()) {
                Thread.yield();
            }
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
