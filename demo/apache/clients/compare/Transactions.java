import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Aborts, commits and fences transactions, and reads them at both isolation levels. */
record Transactions(Scenario s) {
    void run() throws Exception {
        var id = "transactional.id=" + s.name("writer");
        var input = s.partition("records", 0);
        var producer = s.producer(id);
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(record("aborted")).get();
        producer.abortTransaction();
        producer.beginTransaction();
        producer.send(record("committed"));
        s.sendOffsets(producer, Map.of(input, new OffsetAndMetadata(4)), s.name("processor"));
        producer.commitTransaction();
        producer.beginTransaction();
        producer.send(record("fenced")).get();

        try (var successor = s.producer(id)) {
            successor.initTransactions();
            Scenario.attempt("send when fenced", () -> producer.send(record("refused")).get());
            Scenario.attempt("abort when fenced", producer::abortTransaction);
            producer.close(Duration.ZERO);
            successor.beginTransaction();
            successor.send(record("last"));
            successor.commitTransaction();
        }
        read("read_committed", 2);
        read("read_uncommitted", 4);
        try (var consumer = s.consumer("group.id=" + s.name("processor"))) {
            consumer.assign(List.of(input));
            Scenario.await("offset of the transaction", new OffsetAndMetadata(4), () -> s.committed(consumer, input));
        }
        try (var slow = s.producer("transactional.id=" + s.name("slow"), "transaction.timeout.ms=3600000")) {
            Scenario.attempt("too long a timeout", slow::initTransactions);
        }
    }

    ProducerRecord<String, String> record(String value) {
        return new ProducerRecord<>(s.name("transactions"), "k", value);
    }

    void read(String isolation, int count) {
        try (var consumer = s.consumer("isolation.level=" + isolation)) {
            consumer.assign(List.of(s.partition("transactions", 0)));
            Scenario.print(isolation, Scenario.read(consumer, count));
        }
    }
}
