import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.internals.Exit;

/** Runs Kafka's own tools inside this process, since a JVM for each would take a minute. */
record Tools(Scenario s, String folder) {
    /** Ends a tool that calls exit. */
    static class Exited extends Error {}

    void run() throws Exception {
        var records = s.name("records");
        var words = s.name("words");
        var group = s.name("group");
        var groups = "consumer.group.ConsumerGroupCommand";
        var shareGroups = "consumer.group.ShareGroupCommand";

        expect("Created topic", "TopicCommand", "--create", "--topic", s.name("tool"), "--partitions", "2");
        expect(records, "TopicCommand", "--list");
        expect("PartitionCount: 3", "TopicCommand", "--describe", "--topic", records);
        expect("cleanup.policy=compact", "ConfigCommand", "--describe", "--topic", s.name("compacted"));
        expect("Completed", "ConfigCommand", "--alter", "--topic", words, "--add-config", "flush.ms=1000");
        expect("=earliest", "ConfigCommand", "--describe", "--group", s.name("share"));
        expect(group, groups, "--list");
        expect(records, groups, "--describe", "--group", group);
        expect(records, groups, "--reset-offsets", "--group", group, "--all-topics", "--to-earliest", "--execute");
        expect(s.name("share"), shareGroups, "--list");
        expect(records, shareGroups, "--describe", "--group", s.name("share"));
        expect(records + ":0:5", "GetOffsetShell", "--topic", records);
        expect(s.name("writer"), "TransactionsCommand", "list");
        expect("ProducerId", "TransactionsCommand", "find-hanging", "--topic", records, "--broker-id", "1");

        System.setIn(new ByteArrayInputStream("typed\n".getBytes()));
        expect("", "ConsoleProducer", "--topic", words);
        expect("typed", "consumer.ConsoleConsumer", "--topic", words, "--from-beginning", "--max-messages", "6");
        var file = Files.writeString(Path.of(folder, "delete.json"),
            "{\"version\":1,\"partitions\":[{\"topic\":\"" + words + "\",\"partition\":0,\"offset\":2}]}");
        expect("low_watermark: 2", "DeleteRecordsCommand", "--offset-json-file", file.toString());
    }

    /** Fails unless the tool succeeds and prints the wanted text. The rest of its output names brokers and ids. */
    void expect(String wanted, String tool, String... args) throws Exception {
        var line = new ArrayList<>(List.of("--bootstrap-server", s.bootstrap));
        line.addAll(List.of(args));
        var output = new ByteArrayOutputStream();
        var standardOutput = System.out;
        System.setOut(new PrintStream(output, true));
        // A tool may catch Exited and exit again, so only the first status counts.
        var statuses = new ArrayList<Integer>();
        Exit.setExitProcedure((status, message) -> {
            statuses.add(status);
            throw new Exited();
        });
        try {
            var main = Class.forName("org.apache.kafka.tools." + tool).getMethod("main", String[].class);
            main.invoke(null, (Object) line.toArray(String[]::new));
        } catch (InvocationTargetException thrown) {
            if (!(thrown.getCause() instanceof Exited)) {
                throw thrown;
            }
        } finally {
            System.setOut(standardOutput);
        }
        int status = statuses.isEmpty() ? 0 : statuses.get(0);
        if (status != 0 || !output.toString().contains(wanted)) {
            throw new IllegalStateException(tool + " " + line + " exited with " + status + " and printed:\n" + output);
        }
        Scenario.print(tool + " " + args[0], wanted);
    }
}
