import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * What the Java programs share. demo/cluster/compare_test.go describes their arguments and their output.
 * The abstract methods are the calls that differ between versions of the client.
 */
abstract class Scenario {
    static final long FIRST_TIMESTAMP = 1_700_000_000_000L;
    static final Duration POLL = Duration.ofMillis(50);

    interface Action {
        void run() throws Exception;
    }

    final String bootstrap;
    final AdminClient admin;
    private final String prefix;

    Scenario(String[] args) {
        bootstrap = args[0];
        prefix = args[1];
        admin = AdminClient.create(settings());
    }

    abstract OffsetAndMetadata committed(Consumer<?, ?> consumer, TopicPartition partition);

    abstract void sendOffsets(Producer<?, ?> producer, Map<TopicPartition, OffsetAndMetadata> offsets, String group);

    abstract TopicDescription describe(String topic) throws Exception;

    void run() throws Exception {
        new Records(this).run();
        new Transactions(this).run();
        new Administration(this).run();
    }

    /** Exits in any case, since the clients' threads would keep a failed program alive. */
    void runAndExit() {
        try {
            run();
        } catch (Throwable failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }

    String name(String suffix) {
        return prefix + "-" + suffix;
    }

    TopicPartition partition(String suffix, int partition) {
        return new TopicPartition(name(suffix), partition);
    }

    Properties settings(String... pairs) {
        var settings = new Properties();
        settings.put("bootstrap.servers", bootstrap);
        for (var pair : pairs) {
            var parts = pair.split("=", 2);
            settings.put(parts[0], parts[1]);
        }
        return settings;
    }

    KafkaProducer<String, String> producer(String... pairs) {
        var settings = settings(pairs);
        settings.putIfAbsent("acks", "all");
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    KafkaConsumer<String, String> consumer(String... pairs) {
        var settings = settings("auto.offset.reset=earliest", "enable.auto.commit=false", "fetch.max.wait.ms=50");
        settings.putAll(settings(pairs));
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    /** Waits for so many records, and describes them in the order of their partitions. */
    static List<String> read(Consumer<String, String> consumer, int count) {
        var records = new ArrayList<ConsumerRecord<String, String>>();
        while (records.size() < count) {
            consumer.poll(POLL).forEach(records::add);
        }
        records.sort(Comparator.comparing(ConsumerRecord::partition));
        return records.stream().map(Scenario::show).toList();
    }

    static String show(ConsumerRecord<String, String> record) {
        var text = record.partition() + "@" + record.offset() + " " + record.key() + "=" + record.value();
        for (var header : record.headers()) {
            text += " " + header.key() + ":" + (header.value() == null ? null : new String(header.value()));
        }
        return text;
    }

    static void print(String step, Object result) {
        System.out.println(step + ": " + result);
    }

    /** Prints the cause for which an action fails. */
    static void attempt(String step, Action action) {
        try {
            action.run();
            print(step, "accepted");
        } catch (Exception failure) {
            var cause = failure instanceof ExecutionException ? failure.getCause() : failure;
            print(step, cause.getClass().getSimpleName());
        }
    }

    /** Waits for a change to reach the broker that answers. */
    static void await(String step, Object wanted, Callable<Object> current) throws Exception {
        while (!wanted.equals(current.call())) {
            Thread.sleep(POLL.toMillis());
        }
        print(step, wanted);
    }
}
