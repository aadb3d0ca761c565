import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Takes a payment for each order, at least once. This is the cure for Defaults.java. */
public class Cured {
    static final String PREFIX = System.getenv().getOrDefault("PREFIX", "");
    static final ObjectMapper JSON = new ObjectMapper();

    public static void main(String[] args) throws Exception {
        var writing = new Properties();
        writing.put("bootstrap.servers", args[0]);
        var reading = new Properties();
        reading.put("bootstrap.servers", args[0]);
        reading.put("group.id", PREFIX + "billing");
        reading.put("enable.auto.commit", "false");
        reading.put("auto.offset.reset", "earliest");
        reading.put("isolation.level", "read_committed");

        var shutdown = new Shutdown();
        try (var consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer());
            var producer = new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer())) {
            consumer.subscribe(List.of(PREFIX + "orders"));
            while (!shutdown.requested()) {
                var records = consumer.poll(Duration.ofMillis(200));
                if (records.isEmpty()) {
                    continue;
                }
                var sends = new ArrayList<Future<RecordMetadata>>();
                for (var record : records) {
                    JsonNode order;
                    try {
                        order = JSON.readTree(record.value());
                    } catch (JsonProcessingException error) {
                        System.err.println("skipping an order that cannot be parsed: " + error.getOriginalMessage());
                        continue;
                    }
                    var payment = JSON.createObjectNode().put("order", order.path("id").asText()).put("status", "paid");
                    var output = new ProducerRecord<>(PREFIX + "payments", record.key(), payment.toString());
                    sends.add(producer.send(output));
                }
                producer.flush();
                for (var send : sends) {
                    send.get();
                }
                consumer.commitSync();
            }
        }
    }
}
