import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.quota.ClientQuotaFilterComponent;

/** The program for Java's client 3.7. It adds the newer admin calls and a Streams application. */
public class Java3 extends Scenario {
    final String folder;

    public static void main(String[] args) {
        new Java3(args).runAndExit();
    }

    Java3(String[] args) {
        super(args);
        folder = args[2];
    }

    @Override
    void run() throws Exception {
        super.run();
        describeNewTopic();
        offsets();
        var client = ClientQuotaFilterComponent.ofEntity(ClientQuotaEntity.CLIENT_ID, name("missing"));
        print("quotas", admin.describeClientQuotas(ClientQuotaFilter.contains(List.of(client))).entities().get());
        describeTransaction();
        new Counting(this, folder).run();
    }

    void describeNewTopic() throws Exception {
        print("metadata.version is known",
            admin.describeFeatures().featureMetadata().get().finalizedFeatures().containsKey("metadata.version"));
        var topic = new NewTopic(name("configured"), Optional.of(2), Optional.empty());
        var created = admin.createTopics(List.of(topic.configs(Map.of("max.message.bytes", "5000"))));
        print("created",
            List.of(created.numPartitions(topic.name()).get(), created.replicationFactor(topic.name()).get()));
        Administration.printConfigs("created with", created.config(topic.name()).get().entries());
    }

    void offsets() throws Exception {
        var first = partition("records", 0);
        for (var spec : List.of(OffsetSpec.earliest(), OffsetSpec.latest(), OffsetSpec.maxTimestamp())) {
            print(spec.getClass().getSimpleName(),
                admin.listOffsets(Map.of(first, spec)).all().get().get(first).offset());
        }
        var group = name("reset");
        attempt("set offsets",
            () -> admin.alterConsumerGroupOffsets(group, Map.of(first, new OffsetAndMetadata(1))).all().get());
        print("offsets set", admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get());
        attempt("delete offsets", () -> admin.deleteConsumerGroupOffsets(group, Set.of(first)).all().get());
        attempt("delete offsets of a missing group",
            () -> admin.deleteConsumerGroupOffsets(name("missing"), Set.of(first)).all().get());
    }

    void describeTransaction() throws Exception {
        var id = name("open");
        var written = partition("compacted", 0);
        try (var producer = producer("transactional.id=" + id)) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(written.topic(), "k", "v")).get();
            var described = admin.describeTransactions(List.of(id)).description(id).get();
            print("transaction",
                List.of(described.state(), described.topicPartitions(), described.transactionTimeoutMs()));
            print("times listed",
                admin.listTransactions().all().get().stream()
                    .filter(listed -> listed.transactionalId().equals(id)).count());
            var producers = admin.describeProducers(List.of(written)).partitionResult(written).get();
            for (var active : producers.activeProducers()) {
                print("producer", List.of(active.lastSequence(), active.currentTransactionStartOffset()));
            }
            producer.commitTransaction();
        }
        attempt("describe a missing transaction",
            () -> admin.describeTransactions(List.of(name("missing"))).all().get());
    }

    @Override
    OffsetAndMetadata committed(Consumer<?, ?> consumer, TopicPartition partition) {
        return consumer.committed(Set.of(partition)).get(partition);
    }

    @Override
    void sendOffsets(Producer<?, ?> producer, Map<TopicPartition, OffsetAndMetadata> offsets, String group) {
        try (var consumer = consumer("group.id=" + group)) {
            producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
        }
    }

    @Override
    TopicDescription describe(String topic) throws Exception {
        return admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic);
    }
}
