import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Takes a payment for each order, at least once. This is the cure for Defaults.java. */
@EnableAutoConfiguration
public class Cured {
    static final String PREFIX = System.getenv().getOrDefault("PREFIX", "");
    static final ObjectMapper JSON = new ObjectMapper();

    private final KafkaTemplate<String, String> template;

    Cured(KafkaTemplate<String, String> template) {
        this.template = template;
    }

    @KafkaListener(topics = "${PREFIX:}orders")
    void pay(ConsumerRecord<String, String> record) {
        JsonNode order = JSON.readTree(record.value());
        var payment = JSON.createObjectNode().put("order", order.path("id").asString()).put("status", "paid");
        template.send(PREFIX + "payments", record.key(), payment.toString()).join();
    }

    /** The default handler skips a record after ten tries. This one skips only a record that cannot be parsed. */
    @Bean
    static DefaultErrorHandler errorHandler() {
        var handler = new DefaultErrorHandler(new FixedBackOff(1000, FixedBackOff.UNLIMITED_ATTEMPTS));
        handler.addNotRetryableExceptions(JacksonException.class);
        return handler;
    }

    public static void main(String[] args) {
        var settings = new Properties();
        settings.put("logging.level.root", "warn");
        settings.put("spring.kafka.bootstrap-servers", args[0]);
        settings.put("spring.kafka.consumer.group-id", PREFIX + "billing");
        settings.put("spring.kafka.consumer.auto-offset-reset", "earliest");
        settings.put("spring.kafka.consumer.isolation-level", "read_committed");
        new SpringApplicationBuilder(Cured.class).properties(settings).run();
    }
}
