import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** Takes a payment for each order, with the defaults of Kafka Streams. It can repeat orders, and stops at an error. */
public class StreamsDefaults {
    static final String PREFIX = System.getenv().getOrDefault("PREFIX", "");
    static final ObjectMapper JSON = new ObjectMapper();

    static List<String> pay(String value) {
        try {
            JsonNode order = JSON.readTree(value);
            var payment = JSON.createObjectNode().put("order", order.path("id").asText()).put("status", "paid");
            return List.of(payment.toString());
        } catch (JsonProcessingException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        var settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        settings.put("application.id", PREFIX + "billing");
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);

        var builder = new StreamsBuilder();
        builder.<String, String>stream(PREFIX + "orders").flatMapValues(value -> pay(value)).to(PREFIX + "payments");
        var streams = new KafkaStreams(builder.build(), settings);

        var closed = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            streams.close();
            closed.countDown();
        }));
        streams.start();
        closed.await();
    }
}
