package streamdisc;

import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import streamdisc.v1.DiscretizeRequest;
import streamdisc.v1.Output;

/** Obeys one command a line. tests/clients/driver.py describes the commands. */
public final class Driver {
  private final AtomicInteger changes = new AtomicInteger();
  private Client client;
  private LocalDiscretizer local;

  public static void main(String[] args) {
    var driver = new Driver();
    for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
      try {
        System.out.println("OK " + driver.obey(Arrays.copyOf(lines.nextLine().split("\t"), 4)));
      } catch (StatusRuntimeException refusal) {
        System.out.println(
            refusal.getStatus().getCode() + " " + refusal.getMessage().replace("\n", " "));
      } catch (IOException | RuntimeException error) {
        System.out.println("ERROR " + error);
      }
    }
  }

  /** Optional words that were left out are null. */
  private String obey(String[] words) throws IOException {
    return switch (words[0]) {
      case "connect" -> connect(words[1], millis(words[2]));
      case "learn" -> learn(words[1], ramp(words[2]), words[3]);
      case "discretize" -> discretize(words[1], ramp(words[2]), words[3]);
      case "follow" -> follow(words[1], millis(words[2]), words[3]);
      case "bin" -> "" + local.current().bin("x", Double.parseDouble(words[1]));
      case "state" -> {
        String health = local.error().isEmpty() ? "live" : "stale";
        yield local.current().version().getNumber() + " " + changes + " " + health;
      }
      case "save" -> {
        local.current().save(Path.of(words[1]));
        yield "";
      }
      case "close" -> {
        local.close();
        yield "";
      }
      case "time" -> time(Snapshot.load(Path.of(words[1])), Integer.parseInt(words[2]));
      default -> throw new IllegalArgumentException(words[0]);
    };
  }

  private String connect(String address, Duration timeout) throws IOException {
    var env = System.getenv();
    var options = new Options().token(env.get("STREAMDISC_TOKEN")).timeout(timeout);
    if (env.containsKey("STREAMDISC_CA")) {
      var tls = TlsChannelCredentials.newBuilder().trustManager(new File(env.get("STREAMDISC_CA")));
      if (env.containsKey("STREAMDISC_CERT")) {
        tls.keyManager(new File(env.get("STREAMDISC_CERT")), new File(env.get("STREAMDISC_KEY")));
      }
      options.credentials(tls.build());
    }
    client = new Client(address, options);
    return "";
  }

  private String learn(String stream, double[] x, String requestId) {
    var batch =
        new Batch()
            .numeric("x", x)
            .nominal("parity", Arrays.stream(x).mapToObj(v -> v % 2 == 1 ? "odd" : null).toList())
            .labels(Arrays.stream(x).<Object>mapToObj(v -> v < 50 ? "1" : 1).toList())
            .weights(Arrays.stream(x).map(v -> 2).toArray());
    var reply =
        requestId == null ? client.learn(stream, batch) : client.learn(stream, batch, requestId);
    return reply.getExamples() + " " + reply.getDuplicate();
  }

  private String discretize(String stream, double[] x, String tag) {
    var options = DiscretizeRequest.newBuilder().setOutput(Output.OUTPUT_LABEL);
    if (tag != null) {
      options.getVersionBuilder().setTag(tag);
    }
    var reply = client.discretize(stream, new Batch().numeric("x", x), options.build());
    var column = reply.columns().get("x");
    int sum = column.getBinsList().stream().reduce(0, Integer::sum);
    return reply.version() + " " + sum + " " + column.getLabelsCount();
  }

  private String follow(String stream, Duration reportEvery, String path) throws IOException {
    var options = new FollowOptions().reportEvery(reportEvery);
    if (path != null) {
      options.start(Snapshot.load(Path.of(path)));
    }
    local = client.follow(stream, options.onChange(snapshot -> changes.incrementAndGet()));
    return "";
  }

  private static String time(Snapshot snapshot, int rows) {
    double[] values = new Random(0).doubles(rows).toArray();
    var bins = new int[rows];
    long start = System.nanoTime();
    Arrays.setAll(bins, i -> snapshot.bin("x", values[i]));
    long middle = System.nanoTime();
    snapshot.bins("x", values);
    return (double) (middle - start) / rows + " " + (double) (System.nanoTime() - middle) / rows;
  }

  private static double[] ramp(String rows) {
    return IntStream.range(0, Integer.parseInt(rows)).mapToDouble(i -> i % 100).toArray();
  }

  private static Duration millis(String word) {
    return Duration.ofMillis(Long.parseLong(word));
  }
}
