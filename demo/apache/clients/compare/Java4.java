import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The program for Java's client 4.4. It adds the consumer protocol of KIP-848, a share group and Kafka's own tools. */
public class Java4 extends Java3 {
    public static void main(String[] args) {
        new Java4(args).runAndExit();
    }

    Java4(String[] args) {
        super(args);
    }

    @Override
    void run() throws Exception {
        // This is set first, so that it has reached every broker when the group starts.
        var fromStart =
            new AlterConfigOp(new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
        var group = new ConfigResource(ConfigResource.Type.GROUP, name("share"));
        admin.incrementalAlterConfigs(Map.of(group, List.of(fromStart))).all().get();

        super.run();
        new Records(this).readInGroup("modern", "group.protocol=consumer");
        new Records(this).rebalance("modern-pair", "group.protocol=consumer");
        share(group.name());
        listGroups("consumer groups", ListGroupsOptions.forConsumerGroups());
        listGroups("share groups", ListGroupsOptions.forShareGroups());
        new Tools(this, folder).run();
    }

    /** Releases one record, which must then come a second time, and rejects another, which must not. */
    void share(String group) throws Exception {
        var settings = settings("group.id=" + group, "client.id=sharer", "share.acknowledgement.mode=explicit");
        try (var consumer = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(name("records")));
            var deliveries = new TreeSet<String>();
            while (deliveries.size() < 8) {
                for (var record : consumer.poll(POLL)) {
                    short delivery = record.deliveryCount().orElseThrow();
                    deliveries.add(show(record) + " #" + delivery);
                    if ("gzip".equals(record.key()) && delivery == 1) {
                        consumer.acknowledge(record, AcknowledgeType.RELEASE);
                    } else {
                        consumer.acknowledge(record,
                            record.value() == null ? AcknowledgeType.REJECT : AcknowledgeType.ACCEPT);
                    }
                }
                consumer.commitSync().values().forEach(failure -> failure.ifPresent(cause -> {
                    throw cause;
                }));
            }
            print("shared", deliveries);
            for (var member : admin.describeShareGroups(List.of(group)).all().get().get(group).members()) {
                print("share member",
                    List.of(member.clientId(), member.host(), member.assignment().topicPartitions().size()));
            }
        }
    }

    void listGroups(String step, ListGroupsOptions options) throws Exception {
        // Kafka removes the groups that have no commits, at a time of its choosing.
        var lasting = List.of(name("group"), name("modern"), name("share"));
        print(step, admin.listGroups(options).all().get().stream()
            .filter(group -> lasting.contains(group.groupId()))
            .map(group -> group.groupId() + " " + group.type().orElseThrow()).sorted().toList());
    }
}
