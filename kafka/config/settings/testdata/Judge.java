import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;

/**
 * Judges each line of name=value pairs on standard input. It prints "refused", or the values in force
 * of the settings that the arguments name. The first argument is the bootstrap address.
 */
public class Judge {
    public static void main(String[] args) {
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> System.out.println(judge(line, args)));
    }

    static String judge(String line, String[] args) {
        String bytes = "org.apache.kafka.common.serialization.ByteArraySerializer";
        Map<String, Object> chosen = new HashMap<>(Map.of("bootstrap.servers", args[0], "key.serializer", bytes, "value.serializer", bytes));
        for (String pair : line.split(" ")) {
            if (!pair.isEmpty()) chosen.put(pair.split("=")[0], pair.split("=")[1]);
        }
        // The rule on delivery.timeout.ms is the producer's own, not its config's.
        try {
            new KafkaProducer<byte[], byte[]>(chosen).close(java.time.Duration.ZERO);
        } catch (KafkaException e) {
            return "refused";
        }
        Map<String, ?> values = new ProducerConfig(chosen).values();
        StringBuilder answer = new StringBuilder();
        for (int i = 1; i < args.length; i++) answer.append(values.get(args[i])).append(' ');
        return answer.toString().trim();
    }
}
