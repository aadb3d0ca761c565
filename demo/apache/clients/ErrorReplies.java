import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;

/**
 * Reads error replies as Java's client does. Each line of input has a request and its reply in hexadecimal, both without
 * their size. Each line of output has Java's reading of that reply, a tab, and the reply that a broker would make to
 * refuse the same request.
 */
public class ErrorReplies {
    public static void main(String[] args) throws Exception {
        Errors error = Errors.valueOf(args[0]);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] frames = line.split(" ", -1);
            ByteBuffer request = ByteBuffer.wrap(HexFormat.of().parseHex(frames[0]));
            RequestHeader header;
            AbstractResponse expected;
            try {
                header = RequestHeader.parse(request);
                AbstractRequest body = AbstractRequest.parseRequest(
                    header.apiKey(), header.apiVersion(), new ByteBufferAccessor(request)).request;
                // Writing and reading it leaves out the fields that this version does not have.
                AbstractResponse refusal = body.getErrorResponse(0, error.exception());
                expected = AbstractResponse.parseResponse(
                    header.apiKey(), MessageUtil.toByteBufferAccessor(refusal.data(), header.apiVersion()), header.apiVersion());
            } catch (RuntimeException notForJava) {
                System.out.println("skipped\t" + notForJava.toString().replace('\n', ' '));
                continue;
            }
            System.out.println(read(frames[1], header) + "\t" + expected.data());
        }
    }

    static String read(String reply, RequestHeader header) {
        try {
            return AbstractResponse.parseResponse(ByteBuffer.wrap(HexFormat.of().parseHex(reply)), header).data().toString();
        } catch (RuntimeException unreadable) {
            return "unreadable: " + unreadable.toString().replace('\n', ' ');
        }
    }
}
