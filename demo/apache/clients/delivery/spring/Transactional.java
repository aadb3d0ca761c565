import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.util.backoff.FixedBackOff;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Takes a payment for each order, exactly once. Spring runs the listener in a transaction. */
@EnableAutoConfiguration
public class Transactional {
    static final String PREFIX = System.getenv().getOrDefault("PREFIX", "");
    static final ObjectMapper JSON = new ObjectMapper();

    private final KafkaTemplate<String, String> template;

    Transactional(KafkaTemplate<String, String> template) {
        this.template = template;
    }

    @KafkaListener(topics = "${PREFIX:}orders")
    void pay(ConsumerRecord<String, String> record) {
        JsonNode order;
        try {
            order = JSON.readTree(record.value());
        } catch (JacksonException error) {
            System.err.println("skipping an order that cannot be parsed: " + error.getOriginalMessage());
            return;
        }
        var payment = JSON.createObjectNode().put("order", order.path("id").asString()).put("status", "paid");
        template.send(PREFIX + "payments", record.key(), payment.toString()).join();
    }

    /** The default processor skips a record after ten tries. */
    @Bean
    static DefaultAfterRollbackProcessor<Object, Object> afterRollback() {
        return new DefaultAfterRollbackProcessor<>(new FixedBackOff(1000, FixedBackOff.UNLIMITED_ATTEMPTS));
    }

    public static void main(String[] args) {
        var settings = new Properties();
        settings.put("logging.level.root", "warn");
        settings.put("spring.kafka.bootstrap-servers", args[0]);
        settings.put("spring.kafka.consumer.group-id", PREFIX + "billing");
        settings.put("spring.kafka.consumer.auto-offset-reset", "earliest");
        settings.put("spring.kafka.consumer.isolation-level", "read_committed");
        settings.put("spring.kafka.producer.transaction-id-prefix", PREFIX + "billing-1-");
        new SpringApplicationBuilder(Transactional.class).properties(settings).run();
    }
}
