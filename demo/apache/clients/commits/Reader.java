import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * A consumer that writes nothing. It prints COUNT records, goes through a rebalance, and prints the rest up to "last".
 *
 * <p>usage: Reader BOOTSTRAP GROUP TOPIC COUNT commit-when-revoked|never-commit [SETTING=VALUE...]
 */
public class Reader {
    public static void main(String[] args) {
        var settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        settings.put("group.id", args[1]);
        settings.put("client.id", "app");
        settings.put("auto.offset.reset", "earliest");
        settings.put("enable.auto.commit", "false");
        settings.put("fetch.max.wait.ms", "50");
        for (var pair : List.of(args).subList(5, args.length)) {
            settings.put(pair.split("=")[0], pair.split("=")[1]);
        }
        int count = Integer.parseInt(args[3]);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(args[2]), new ConsumerRebalanceListener() {
                public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                    System.out.println("assigned");
                }

                public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                    if (args[4].equals("commit-when-revoked")) {
                        consumer.commitSync();
                    }
                }
            });
            for (int seen = 0; ; ) {
                for (var record : consumer.poll(Duration.ofMillis(50))) {
                    if (record.value().equals("last")) {
                        return;
                    }
                    System.out.println(record.value());
                    if (++seen == count) {
                        consumer.enforceRebalance();
                    }
                }
            }
        }
    }
}
