package streamdisc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Deadline;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import streamdisc.v1.DeleteStreamRequest;
import streamdisc.v1.ReportBinsRequest;

/** A channel to one server, with its credentials, deadlines and retries. */
final class Connection {
  final ManagedChannel channel;
  private final Duration timeout;

  Connection(String address, Options options) {
    var headers = new Metadata();
    if (options.token != null) {
      var authorization = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
      headers.put(authorization, "Bearer " + options.token);
    }
    timeout = options.timeout;
    channel =
        Grpc.newChannelBuilder(address, options.credentialsFor(address))
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .keepAliveTime(30, SECONDS)
            .maxInboundMessageSize(64 << 20)
            .build();
  }

  <Q extends Message, R> R call(MethodDescriptor<Q, R> method, Q request) {
    var deadline = Deadline.after(timeout.toMillis(), MILLISECONDS);
    var options = CallOptions.DEFAULT.withDeadline(deadline);
    // A repeat would count bins twice, or delete a stream's successor.
    boolean once = request instanceof ReportBinsRequest || request instanceof DeleteStreamRequest;
    Q identified = withRequestId(request);
    for (int failures = 0; ; failures++) {
      try {
        return ClientCalls.blockingUnaryCall(channel, method, options, identified);
      } catch (StatusRuntimeException error) {
        long pause = backoffMillis(failures);
        boolean unavailable = error.getStatus().getCode() == Status.Code.UNAVAILABLE;
        boolean over = channel.isShutdown() || pause >= deadline.timeRemaining(MILLISECONDS);
        if (once || !unavailable || over) {
          throw error;
        }
        reconnectAfter(pause);
      }
    }
  }

  /** A pause that doubles with each failure in a row, jittered so that clients spread out. */
  static long backoffMillis(int failures) {
    long limit = Math.min(50L << Math.min(failures, 6), 2000);
    return ThreadLocalRandom.current().nextLong(limit / 2, limit);
  }

  void reconnectAfter(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw Status.CANCELLED.withCause(interrupt).asRuntimeException();
    }
    // The channel's own pauses grow to two minutes.
    channel.resetConnectBackoff();
  }

  @SuppressWarnings("unchecked")
  private static <Q extends Message> Q withRequestId(Q request) {
    FieldDescriptor field = request.getDescriptorForType().findFieldByName("request_id");
    if (field == null || request.hasField(field)) {
      return request;
    }
    return (Q) request.toBuilder().setField(field, UUID.randomUUID().toString()).build();
  }
}
