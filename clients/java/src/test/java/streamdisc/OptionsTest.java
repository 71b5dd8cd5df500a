package streamdisc;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.grpc.InsecureChannelCredentials;
import io.grpc.TlsChannelCredentials;
import java.util.List;
import org.junit.jupiter.api.Test;

final class OptionsTest {
  @Test
  void onlyLoopbackIsPlainTextByDefault() {
    for (String address : List.of("localhost:1", "127.0.0.1:1", "[::1]:1")) {
      assertInstanceOf(InsecureChannelCredentials.class, new Options().credentialsFor(address));
    }
    for (String address : List.of("192.0.2.1:1", "127.0.0.1.invalid:1", "localhost.invalid:1")) {
      assertInstanceOf(TlsChannelCredentials.class, new Options().credentialsFor(address));
    }
  }
}
