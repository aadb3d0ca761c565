import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Ships each order that has been paid for. See checkout.py. */
public class Shipping {
    static final Pattern ORDER_ID = Pattern.compile("\"order_id\": *\"([^\"]+)\"");

    public static void main(String[] args) {
        String bootstrap = args[0];
        String prefix = args[1];
        Map<String, Object> reading = Map.of(
            "bootstrap.servers", bootstrap, "group.id", prefix + "shipping",
            "auto.offset.reset", "earliest", "auto.commit.interval.ms", "200");
        Map<String, Object> writing = Map.of("bootstrap.servers", bootstrap);
        try (var consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer());
            var producer = new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer())) {
            consumer.subscribe(List.of(prefix + "payments"));
            while (true) {
                for (var payment : consumer.poll(Duration.ofMillis(200))) {
                    String orderId = ORDER_ID.matcher(payment.value()).results().findFirst().orElseThrow().group(1);
                    String shipmentId = UUID.randomUUID().toString();
                    String shipment = "{\"shipmentId\":\"%s\",\"orderId\":\"%s\"}".formatted(shipmentId, orderId);
                    producer.send(new ProducerRecord<>(prefix + "shipments", shipmentId, shipment));
                }
                producer.flush();
            }
        }
    }
}
