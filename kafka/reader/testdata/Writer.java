import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes batches of every kind with Kafka's own client. Arguments: bootstrap, a plain topic, a compacted one. */
public class Writer {
    static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
    static final long LONG_AGO = 1_700_000_000_000L;
    static String bootstrap;

    public static void main(String[] args) {
        bootstrap = args[0];
        for (String codec : CODECS) {
            try (var plain = producer(codec, "enable.idempotence", "false")) {
                send(plain, args[1], "plain");
            }
            try (var idempotent = producer(codec, "enable.idempotence", "true")) {
                send(idempotent, args[1], "first");
                send(idempotent, args[1], "second");
                send(idempotent, args[2], codec);
            }
            try (var transactional = producer(codec, "transactional.id", args[1] + codec)) {
                transactional.initTransactions();
                transactional.beginTransaction();
                send(transactional, args[1], "committed");
                transactional.commitTransaction();
                transactional.beginTransaction();
                send(transactional, args[1], "aborted");
                transactional.abortTransaction();
            }
        }
    }

    static KafkaProducer<String, String> producer(String codec, String name, String value) {
        var settings = new Properties();
        settings.put("bootstrap.servers", bootstrap);
        settings.put("compression.type", codec);
        settings.put("linger.ms", "60000");
        settings.put(name, value);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    /** Sends one batch of four, in which a key repeats, time runs backwards and the last is a tombstone. */
    static void send(KafkaProducer<String, String> producer, String topic, String key) {
        long[] delays = {20, 50, 0, 30};
        String[] keys = {key, "shared", key, key + "-gone"};
        for (int i = 0; i < keys.length; i++) {
            var record = new ProducerRecord<>(topic, 0, LONG_AGO + delays[i], keys[i], i == 3 ? null : "java".repeat(50 + i));
            record.headers().add("a", new byte[i]).add("b", null);
            producer.send(record);
        }
        producer.flush();
    }
}
