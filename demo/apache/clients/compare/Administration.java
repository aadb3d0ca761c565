import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.config.ConfigResource;

/** The admin calls that every version of the client has. */
record Administration(Scenario s) {
    /** The two clusters set these on their brokers, each in its own way. */
    static final List<String> SET_ON_BROKERS =
        List.of("retention.ms", "retention.bytes", "segment.bytes", "segment.index.bytes", "min.insync.replicas");

    void run() throws Exception {
        topics();
        configs();
        records();
        groups();
    }

    void topics() throws Exception {
        var cluster = s.admin.describeCluster();
        Scenario.print("brokers", cluster.nodes().get().size());
        Scenario.print("has a controller", cluster.nodes().get().contains(cluster.controller().get()));
        Scenario.print("listed", s.admin.listTopics().names().get().contains(s.name("records")));
        for (var p : s.describe(s.name("records")).partitions()) {
            Scenario.print("partition", List.of(p.partition(), p.replicas().size(), p.isr().contains(p.leader())));
        }
        Scenario.attempt("describe a missing topic", () -> s.describe(s.name("missing")));
        Scenario.attempt("describe an illegal topic", () -> s.describe("a b"));

        var made = s.name("made");
        create("create", new NewTopic(made, 2, (short) 3));
        create("create again", new NewTopic(made, 2, (short) 3));
        create("create with four replicas", new NewTopic(s.name("wide"), 1, (short) 4));
        create("create an illegal topic", new NewTopic("a b", 1, (short) 1));
        create("create with a bad config", new NewTopic(s.name("bad"), 1, (short) 1).configs(Map.of("retention", "1")));
        for (int count : List.of(4, 3)) {
            Scenario.attempt("grow to " + count,
                () -> s.admin.createPartitions(Map.of(made, NewPartitions.increaseTo(count))).all().get());
        }
        Scenario.attempt("delete", () -> s.admin.deleteTopics(List.of(made)).all().get());
        Scenario.attempt("delete again", () -> s.admin.deleteTopics(List.of(made)).all().get());
    }

    void create(String step, NewTopic topic) {
        Scenario.attempt(step, () -> s.admin.createTopics(List.of(topic)).all().get());
    }

    void configs() throws Exception {
        printConfigs("config", configsOf("compacted").entries());
        Scenario.attempt("configs of a missing topic", () -> configsOf("missing"));
        alter("set a bad value", OpType.SET, "retention.ms", "soon");
        alter("append to a default", OpType.APPEND, "cleanup.policy", "compact");
        Scenario.await("appended", "delete,compact", () -> configsOf("transactions").get("cleanup.policy").value());
    }

    static void printConfigs(String step, Collection<ConfigEntry> entries) {
        var sorted = new TreeMap<String, String>();
        for (var entry : entries) {
            sorted.put(entry.name(), SET_ON_BROKERS.contains(entry.name()) ? "" : entry.value() + " " + entry.source());
        }
        sorted.forEach((name, value) -> Scenario.print(step + " " + name, value));
    }

    Config configsOf(String suffix) throws Exception {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, s.name(suffix));
        return s.admin.describeConfigs(List.of(topic)).all().get().get(topic);
    }

    void alter(String step, OpType op, String name, String value) {
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, s.name("transactions"));
        Collection<AlterConfigOp> changes = List.of(new AlterConfigOp(new ConfigEntry(name, value), op));
        Scenario.attempt(step, () -> s.admin.incrementalAlterConfigs(Map.of(topic, changes)).all().get());
    }

    void records() throws Exception {
        for (int offset : List.of(2, 1)) {
            Scenario.print("delete before " + offset, deleteBefore("transactions", offset));
        }
        Scenario.attempt("delete past the end", () -> deleteBefore("transactions", 100));
        Scenario.attempt("delete from a compacted topic", () -> deleteBefore("compacted", 0));
    }

    long deleteBefore(String suffix, int offset) throws Exception {
        var partition = s.partition(suffix, 0);
        var result = s.admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)));
        return result.lowWatermarks().get(partition).get().lowWatermark();
    }

    void groups() throws Exception {
        var group = s.name("group");
        var missing = s.name("missing");
        Scenario.print("group is listed",
            s.admin.listConsumerGroups().all().get().stream().anyMatch(listed -> listed.groupId().equals(group)));
        var offsets = new TreeMap<Integer, String>();
        s.admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get()
            .forEach((partition, offset) -> offsets.put(partition.partition(), offset.offset() + offset.metadata()));
        Scenario.print("offsets", offsets);
        Scenario.print("offsets of a missing group",
            s.admin.listConsumerGroupOffsets(missing).partitionsToOffsetAndMetadata().get());
        Scenario.attempt("describe a missing group",
            () -> s.admin.describeConsumerGroups(List.of(missing)).all().get());
        Scenario.attempt("delete a missing group", () -> s.admin.deleteConsumerGroups(List.of(missing)).all().get());
        Scenario.attempt("delete a group", () -> s.admin.deleteConsumerGroups(List.of(s.name("assigned"))).all().get());
    }
}
