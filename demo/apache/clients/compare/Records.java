import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends records, and reads them in a group and by seeking. */
record Records(Scenario s) {
    void run() throws Exception {
        send();
        readInGroup("group");
        rebalance("pair", "heartbeat.interval.ms=100");
        seek();
        sendWhatIsRefused();
    }

    void send() throws Exception {
        long timestamp = Scenario.FIRST_TIMESTAMP;
        for (var codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
            try (var producer = s.producer("compression.type=" + codec)) {
                var record = new ProducerRecord<>(s.name("records"), 0, timestamp += 1000, codec, codec.repeat(20));
                record.headers().add("trace", "1".getBytes()).add("null", null);
                Scenario.print("sent with " + codec, producer.send(record).get());
            }
        }
        try (var producer = s.producer()) {
            Scenario.print("null key", producer.send(new ProducerRecord<>(s.name("records"), 1, null, "v")).get());
            Scenario.print("null value", producer.send(new ProducerRecord<>(s.name("records"), 2, "k", null)).get());
            Scenario.print("new topic", producer.send(new ProducerRecord<>(s.name("new"), 0, "k", "v")).get());
        }
    }

    void readInGroup(String suffix, String... settings) throws Exception {
        var group = s.name(suffix);
        var first = s.partition("records", 0);
        try (var consumer = member(suffix, settings)) {
            consumer.subscribe(List.of(first.topic()));
            Scenario.print("read", Scenario.read(consumer, 7));
            consumer.commitSync();
            consumer.commitSync(Map.of(first, new OffsetAndMetadata(3, "note")));
            Scenario.print("committed", s.committed(consumer, first));
            var described = s.admin.describeConsumerGroups(List.of(group)).all().get().get(group);
            for (var member : described.members()) {
                Scenario.print("member", List.of(member.clientId(), member.host(), described.partitionAssignor(),
                    member.assignment().topicPartitions().size()));
            }
            Scenario.attempt("delete a live group", () -> s.admin.deleteConsumerGroups(List.of(group)).all().get());
        }
        try (var consumer = member(suffix, settings)) {
            consumer.subscribe(List.of(first.topic()));
            Scenario.print("resumed", Scenario.read(consumer, 2));
        }
    }

    /** A second member joins and takes partitions over. When it leaves, the first gets them back. */
    void rebalance(String suffix, String... settings) throws Exception {
        try (var first = member(suffix, settings)) {
            first.subscribe(List.of(s.name("records")));
            Scenario.await("alone", List.of(3), () -> shares(List.of(first)));
            try (var second = member(suffix, settings)) {
                second.subscribe(List.of(s.name("records")));
                Scenario.await("together", List.of(1, 2), () -> shares(List.of(first, second)));
            }
            Scenario.await("alone again", List.of(3), () -> shares(List.of(first)));
        }
    }

    static List<Integer> shares(List<Consumer<String, String>> members) {
        members.forEach(member -> member.poll(Scenario.POLL));
        return members.stream().map(member -> member.assignment().size()).sorted().toList();
    }

    Consumer<String, String> member(String suffix, String... settings) {
        var all = new ArrayList<>(List.of(settings));
        all.addAll(List.of("group.id=" + s.name(suffix), "client.id=reader"));
        return s.consumer(all.toArray(String[]::new));
    }

    void seek() {
        var first = s.partition("records", 0);
        try (var consumer = s.consumer("group.id=" + s.name("assigned"))) {
            consumer.assign(List.of(first));
            Scenario.print("committed by a new group", s.committed(consumer, first));
            Scenario.print("bounds",
                List.of(consumer.beginningOffsets(List.of(first)), consumer.endOffsets(List.of(first))));
            var found = consumer.offsetsForTimes(Map.of(first, Scenario.FIRST_TIMESTAMP + 3500)).get(first);
            Scenario.print("by time", found);
            Scenario.print("after the last", consumer.offsetsForTimes(Map.of(first, Scenario.FIRST_TIMESTAMP + 9000)));
            consumer.seek(first, found.offset());
            Scenario.print("from that time", Scenario.read(consumer, 2));
            consumer.commitSync();
            Scenario.print("committed without joining", s.committed(consumer, first));
            Scenario.attempt("commit long metadata",
                () -> consumer.commitSync(Map.of(first, new OffsetAndMetadata(1, "x".repeat(5000)))));
        }
        try (var consumer = s.consumer("auto.offset.reset=none")) {
            consumer.assign(List.of(first));
            consumer.seek(first, 100);
            Scenario.attempt("past the end", () -> Scenario.read(consumer, 1));
        }
    }

    void sendWhatIsRefused() {
        long tomorrow = System.currentTimeMillis() + 86_400_000;
        try (var producer = s.producer("max.request.size=3000000", "enable.idempotence=false")) {
            Scenario.attempt("too large",
                () -> producer.send(new ProducerRecord<>(s.name("compacted"), "k", "x".repeat(2_000_000))).get());
            Scenario.attempt("no key for a compacted topic",
                () -> producer.send(new ProducerRecord<>(s.name("compacted"), "v")).get());
            Scenario.attempt("from tomorrow",
                () -> producer.send(new ProducerRecord<>(s.name("compacted"), 0, tomorrow, "k", "v")).get());
            Scenario.attempt("illegal topic", () -> producer.send(new ProducerRecord<>("a b", "v")).get());
        }
    }
}
