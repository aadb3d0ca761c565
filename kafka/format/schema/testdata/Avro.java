import java.io.File;
import java.util.HexFormat;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Given a schema file, Avro JSON and bytes in hex, prints the JSON's bytes and then the bytes' JSON. */
class Avro {
    public static void main(String[] args) throws Exception {
        var schema = new Schema.Parser().parse(new File(args[0]));
        var reader = new GenericDatumReader<Object>(schema);
        var writer = new GenericDatumWriter<Object>(schema);

        var bytes = new java.io.ByteArrayOutputStream();
        writer.write(reader.read(null, DecoderFactory.get().jsonDecoder(schema, args[1])), EncoderFactory.get().directBinaryEncoder(bytes, null));
        System.out.println(HexFormat.of().formatHex(bytes.toByteArray()));

        var json = EncoderFactory.get().jsonEncoder(schema, System.out);
        writer.write(reader.read(null, DecoderFactory.get().binaryDecoder(HexFormat.of().parseHex(args[2]), null)), json);
        json.flush();
    }
}
