import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Takes a payment for each order, with the defaults of the Java client. It can lose orders. */
public class Defaults {
    static final String PREFIX = System.getenv().getOrDefault("PREFIX", "");
    static final ObjectMapper JSON = new ObjectMapper();

    public static void main(String[] args) throws Exception {
        var writing = new Properties();
        writing.put("bootstrap.servers", args[0]);
        var reading = new Properties();
        reading.put("bootstrap.servers", args[0]);
        reading.put("group.id", PREFIX + "billing");

        var shutdown = new Shutdown();
        try (var consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer());
            var producer = new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer())) {
            consumer.subscribe(List.of(PREFIX + "orders"));
            while (!shutdown.requested()) {
                var records = consumer.poll(Duration.ofMillis(200));
                for (var record : records) {
                    JsonNode order = JSON.readTree(record.value());
                    var payment = JSON.createObjectNode().put("order", order.path("id").asText()).put("status", "paid");
                    producer.send(new ProducerRecord<>(PREFIX + "payments", record.key(), payment.toString()));
                }
            }
        }
    }
}
