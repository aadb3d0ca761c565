import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Takes a payment for each order, with the defaults of Spring Boot and Spring Kafka. It can lose orders. */
@EnableAutoConfiguration
public class Defaults {
    static final String PREFIX = System.getenv().getOrDefault("PREFIX", "");
    static final ObjectMapper JSON = new ObjectMapper();

    private final KafkaTemplate<String, String> template;

    Defaults(KafkaTemplate<String, String> template) {
        this.template = template;
    }

    @KafkaListener(topics = "${PREFIX:}orders")
    void pay(ConsumerRecord<String, String> record) {
        JsonNode order = JSON.readTree(record.value());
        var payment = JSON.createObjectNode().put("order", order.path("id").asString()).put("status", "paid");
        template.send(PREFIX + "payments", record.key(), payment.toString());
    }

    public static void main(String[] args) {
        var settings = new Properties();
        settings.put("logging.level.root", "warn");
        settings.put("spring.kafka.bootstrap-servers", args[0]);
        settings.put("spring.kafka.consumer.group-id", PREFIX + "billing");
        new SpringApplicationBuilder(Defaults.class).properties(settings).run();
    }
}
