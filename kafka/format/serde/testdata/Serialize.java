import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.kafka.common.serialization.*;

/** For each line "format text" on standard input, prints in hex what Kafka's serializer makes of the text. */
public class Serialize {
    public static void main(String[] args) {
        new BufferedReader(new InputStreamReader(System.in)).lines().map(line -> line.split(" ")).forEach(words ->
            System.out.println(HexFormat.of().formatHex(switch (words[0]) {
                case "int32" -> new IntegerSerializer().serialize("", Integer.valueOf(words[1]));
                case "int64" -> new LongSerializer().serialize("", Long.valueOf(words[1]));
                case "double" -> new DoubleSerializer().serialize("", Double.valueOf(words[1]));
                case "uuid" -> new UUIDSerializer().serialize("", UUID.fromString(words[1]));
                default -> throw new IllegalArgumentException(words[0]);
            })));
    }
}
