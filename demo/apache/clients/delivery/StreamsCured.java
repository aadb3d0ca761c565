import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/** Takes a payment for each order, exactly once. This is the cure for StreamsDefaults.java. */
public class StreamsCured {
    static final String PREFIX = System.getenv().getOrDefault("PREFIX", "");
    static final ObjectMapper JSON = new ObjectMapper();

    static List<String> pay(String value) {
        try {
            JsonNode order = JSON.readTree(value);
            var payment = JSON.createObjectNode().put("order", order.path("id").asText()).put("status", "paid");
            return List.of(payment.toString());
        } catch (JsonProcessingException error) {
            System.err.println("skipping an order that cannot be parsed: " + error.getOriginalMessage());
            return List.of();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        var settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        settings.put("application.id", PREFIX + "billing");
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("processing.guarantee", "exactly_once_v2");

        var builder = new StreamsBuilder();
        builder.<String, String>stream(PREFIX + "orders").flatMapValues(value -> pay(value)).to(PREFIX + "payments");
        var streams = new KafkaStreams(builder.build(), settings);
        streams.setUncaughtExceptionHandler(error -> StreamThreadExceptionResponse.REPLACE_THREAD);

        var closed = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            streams.close();
            closed.countDown();
        }));
        streams.start();
        closed.await();
    }
}
