package streamdisc;

import static streamdisc.v1.DiscretizerServiceGrpc.getCreateStreamMethod;
import static streamdisc.v1.DiscretizerServiceGrpc.getDiscretizeMethod;
import static streamdisc.v1.DiscretizerServiceGrpc.getLearnMethod;
import static streamdisc.v1.DiscretizerServiceGrpc.getRefreshMethod;

import com.google.protobuf.Message;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import streamdisc.v1.BinColumn;
import streamdisc.v1.CreateStreamRequest;
import streamdisc.v1.DiscretizeRequest;
import streamdisc.v1.DiscretizeResponse;
import streamdisc.v1.LearnRequest;
import streamdisc.v1.LearnResponse;
import streamdisc.v1.RefreshRequest;
import streamdisc.v1.Rows;
import streamdisc.v1.Settings;
import streamdisc.v1.Stream;
import streamdisc.v1.Version;
import streamdisc.v1.VersionRef;

/**
 * A client of one streamdisc server. It is thread-safe.
 *
 * <p>The server's refusals are thrown as {@link io.grpc.StatusRuntimeException}.
 */
public final class Client implements AutoCloseable {
  /** The server takes 128 characters; the rest is for the number of a part. */
  private static final int LONGEST_REQUEST_ID = 120;

  /** Each attribute's bins, and the number of the version that made them all. */
  public record Discretized(long version, Map<String, BinColumn> columns) {}

  private final Connection connection;

  public Client(String address) {
    this(address, new Options());
  }

  /** A client of the server at "host:port". It connects on first use. */
  public Client(String address, Options options) {
    connection = new Connection(address, options);
  }

  /**
   * Makes any unary call, such as {@code call(getPinVersionMethod(), request)}. UNAVAILABLE is
   * retried until the deadline, under a request id that is made if left out.
   */
  public <Q extends Message, R> R call(MethodDescriptor<Q, R> method, Q request) {
    return connection.call(method, request);
  }

  /** The channel, with its credentials, on which generated stubs can make streaming calls. */
  public Channel channel() {
    return connection.channel;
  }

  public Stream createStream(String stream, Settings settings) {
    var request = CreateStreamRequest.newBuilder().setStream(stream).setSettings(settings);
    return call(getCreateStreamMethod(), request.build()).getStream();
  }

  /** Learns each row once. A large batch goes in parts, each applied whole or not at all. */
  public LearnResponse learn(String stream, Batch batch) {
    return learn(stream, batch, UUID.randomUUID().toString());
  }

  /** Learns under your own id, so that you can repeat the call: what was applied is skipped. */
  public LearnResponse learn(String stream, Batch batch, String requestId) {
    if (requestId.isEmpty() || requestId.length() > LONGEST_REQUEST_ID) {
      throw new IllegalArgumentException(
          "a request id has 1 to " + LONGEST_REQUEST_ID + " characters");
    }
    var reply = LearnResponse.newBuilder().setDuplicate(true).build();
    List<Rows> parts = batch.split();
    for (int i = 0; i < parts.size(); i++) {
      var request = LearnRequest.newBuilder().setStream(stream).setRows(parts.get(i));
      request.setRequestId(i == 0 ? requestId : requestId + "/" + i);
      LearnResponse next = call(getLearnMethod(), request.build());
      reply = next.toBuilder().setDuplicate(reply.getDuplicate() && next.getDuplicate()).build();
    }
    return reply;
  }

  /** Reruns the algorithm on every row learned, and returns the active version. */
  public Version refresh(String stream) {
    var request = RefreshRequest.newBuilder().setStream(stream);
    return call(getRefreshMethod(), request.build()).getVersion();
  }

  /** Bins a batch of numeric attributes on the server, under the active version. */
  public Discretized discretize(String stream, Batch batch) {
    return discretize(stream, batch, DiscretizeRequest.getDefaultInstance());
  }

  /**
   * Bins a batch under one version, however many requests it takes.
   *
   * @param options the request's {@code version}, {@code output} and {@code unmonitored}
   */
  public Discretized discretize(String stream, Batch batch, DiscretizeRequest options) {
    var request = options.toBuilder().setStream(stream);
    var joined = new LinkedHashMap<String, BinColumn.Builder>();
    String streamId = null;
    for (Rows part : batch.split()) {
      request.clearColumns().addAllColumns(part.getColumnsList());
      DiscretizeResponse reply = call(getDiscretizeMethod(), request.build());
      if (streamId != null && !streamId.equals(reply.getStreamId())) {
        throw new IllegalStateException("stream " + stream + " was re-created during the call");
      }
      streamId = reply.getStreamId();
      request.setVersion(VersionRef.newBuilder().setNumber(reply.getVersion()));
      for (BinColumn column : reply.getColumnsList()) {
        joined.computeIfAbsent(column.getName(), name -> BinColumn.newBuilder()).mergeFrom(column);
      }
    }
    var columns = new LinkedHashMap<String, BinColumn>();
    joined.forEach((name, column) -> columns.put(name, column.build()));
    return new Discretized(request.getVersion().getNumber(), columns);
  }

  /** Fetches the stream's active version, then follows it in the background. */
  public LocalDiscretizer follow(String stream) {
    return follow(stream, new FollowOptions());
  }

  /** With a {@link FollowOptions#start start}, this returns at once, even if the server is down. */
  public LocalDiscretizer follow(String stream, FollowOptions options) {
    return new LocalDiscretizer(connection, stream, options);
  }

  /** Cancels calls under way. Close the client's local discretizers first. */
  @Override
  public void close() {
    connection.channel.shutdownNow();
  }
}
