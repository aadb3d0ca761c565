import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;

/** The program for Java's client 2.3. */
public class Java2 extends Scenario {
    public static void main(String[] args) {
        new Java2(args).runAndExit();
    }

    Java2(String[] args) {
        super(args);
    }

    @Override
    OffsetAndMetadata committed(Consumer<?, ?> consumer, TopicPartition partition) {
        return consumer.committed(partition);
    }

    @Override
    void sendOffsets(Producer<?, ?> producer, Map<TopicPartition, OffsetAndMetadata> offsets, String group) {
        producer.sendOffsetsToTransaction(offsets, group);
    }

    @Override
    TopicDescription describe(String topic) throws Exception {
        return admin.describeTopics(List.of(topic)).all().get().get(topic);
    }
}
