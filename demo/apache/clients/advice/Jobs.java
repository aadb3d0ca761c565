import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Runs jobs with Apache Kafka's own client. kafka/traffic/findings/jobs_test.go describes them. */
public class Jobs {
    static final int BATCH = 20;

    final Map<String, String> fields = new HashMap<>();
    final CountDownLatch stopped = new CountDownLatch(1);
    final AtomicReference<Exception> sendFailure = new AtomicReference<>();

    public static void main(String[] args) {
        var jobs = new HashMap<String, Jobs>();
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> {
            if (jobs.containsKey(line)) {
                jobs.get(line).stopped.countDown();
                return;
            }
            var job = new Jobs();
            for (var field : line.split("\t")) {
                var pair = field.split("=", 2);
                job.fields.put(pair[0], pair[1]);
            }
            jobs.put(job.fields.get("id"), job);
            new Thread(job::run).start();
        });
    }

    void run() {
        try {
            switch (fields.get("role")) {
                case "produce" -> produce();
                case "transact" -> transact();
                default -> consume();
            }
            say("closed");
        } catch (Exception failure) {
            say("failed " + failure + " " + failure.getCause());
        }
    }

    void say(String words) {
        System.out.println(fields.get("id") + " " + words);
    }

    int number(String name) {
        return Integer.parseInt(fields.get(name));
    }

    boolean is(String name, String value) {
        return fields.get(name).equals(value);
    }

    /** The client only warns of a setting that it does not know, so the names are checked here. */
    Properties settings(String prefix, Set<String> known) {
        var settings = new Properties();
        settings.put("bootstrap.servers", fields.get("bootstrap"));
        fields.forEach((field, value) -> {
            if (field.startsWith(prefix)) {
                var name = field.substring(prefix.length());
                if (!known.contains(name)) {
                    throw new IllegalArgumentException("there is no setting " + name);
                }
                settings.put(name, value);
            }
        });
        return settings;
    }

    KafkaProducer<String, String> producer() {
        var settings = settings("producer:", ProducerConfig.configNames());
        if (is("role", "transact")) {
            settings.put("transactional.id", fields.get("id"));
        }
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    List<String> values(int from) {
        var values = new ArrayList<String>();
        for (int n = from; n < from + BATCH; n++) {
            values.add(n + " " + "x".repeat(number("padding")));
        }
        return values;
    }

    void send(KafkaProducer<String, String> producer, List<String> values) throws Exception {
        for (var value : values) {
            var key = is("keyed", "true") ? "key-" + value.split(" ")[0] : null;
            var sent = producer.send(new ProducerRecord<>(fields.get("output"), key, value), (stored, failure) -> {
                sendFailure.compareAndSet(null, failure);
            });
            if (is("wait", "record")) {
                sent.get();
            }
            Thread.sleep(number("pause"));
        }
        if (is("wait", "batch")) {
            flush(producer);
        }
    }

    void flush(KafkaProducer<String, String> producer) throws Exception {
        producer.flush();
        if (sendFailure.get() != null) {
            throw sendFailure.get();
        }
    }

    void produce() throws Exception {
        try (var producer = producer()) {
            for (int from = 0; from < number("records"); from += BATCH) {
                send(producer, values(from));
            }
            flush(producer);
            say("done");
            stopped.await();
        }
    }

    void transact() throws Exception {
        try (var producer = producer()) {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, values(0));
            KafkaProducer.class.getMethod(fields.get("onSuccess")).invoke(producer);
            producer.beginTransaction();
            send(producer, values(BATCH));
            if (!is("onFailure", "")) {
                KafkaProducer.class.getMethod(fields.get("onFailure")).invoke(producer);
            }
            say("done");
            stopped.await();
        }
    }

    void consume() throws Exception {
        var settings = settings("consumer:", ConsumerConfig.configNames());
        settings.put("group.id", fields.get("id"));
        settings.put("auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
             var producer = is("role", "relay") ? producer() : null) {
            consumer.subscribe(List.of(fields.get("input")));
            while (stopped.getCount() > 0) {
                try {
                    poll(consumer, producer);
                } catch (CommitFailedException | UnknownMemberIdException outOfTheGroup) {
                    // The next poll joins again.
                }
            }
        }
    }

    void poll(KafkaConsumer<String, String> consumer, KafkaProducer<String, String> producer) throws Exception {
        var values = new ArrayList<String>();
        for (var record : consumer.poll(Duration.ofMillis(200))) {
            Thread.sleep(number("pause"));
            say("processed " + record.value());
            values.add(record.value());
            if (is("commit", "record")) {
                var partition = new TopicPartition(record.topic(), record.partition());
                consumer.commitSync(Map.of(partition, new OffsetAndMetadata(record.offset() + 1)));
            }
        }
        if (producer != null) {
            send(producer, values);
        }
        if (is("commit", "batch") && !values.isEmpty()) {
            consumer.commitSync();
        }
    }
}
