package streamdisc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static streamdisc.v1.DiscretizerServiceGrpc.getGetStreamMethod;
import static streamdisc.v1.DiscretizerServiceGrpc.getGetVersionMethod;

import io.grpc.Context;
import io.grpc.StatusRuntimeException;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import streamdisc.v1.DiscretizerServiceGrpc;
import streamdisc.v1.GetStreamRequest;
import streamdisc.v1.GetVersionRequest;
import streamdisc.v1.ReportBinsRequest;
import streamdisc.v1.Stream;
import streamdisc.v1.VersionRef;
import streamdisc.v1.WatchRequest;
import streamdisc.v1.WatchResponse;

/**
 * Follows a stream's active version, and keeps the last one while the server is away. It is
 * thread-safe.
 */
public final class LocalDiscretizer implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(LocalDiscretizer.class.getName());
  private static final long REPORT_TIMEOUT_MILLIS = 2000;

  /** A starting version has no stream id. */
  private record State(Snapshot snapshot, String streamId, long revision) {}

  private final Connection connection;
  private final String stream;
  private final Consumer<Snapshot> onChange;
  private final long reportMillis;
  private final Context.CancellableContext following = Context.ROOT.withCancellation();
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, LocalDiscretizer::daemon);
  private volatile State state;
  private volatile Exception error;

  LocalDiscretizer(Connection connection, String stream, FollowOptions options) {
    this.connection = connection;
    this.stream = stream;
    onChange = options.onChange;
    reportMillis = options.reportEvery.toMillis();
    state = new State(options.start, "", 0);
    if (options.start == null) {
      apply(fetch());
    }
    threads.execute(following.wrap(this::follow));
    if (reportMillis > 0) {
      threads.scheduleWithFixedDelay(() -> report(state), reportMillis, reportMillis, MILLISECONDS);
    }
  }

  /** The version in use. Hold on to it to bin a whole row or batch under one version. */
  public Snapshot current() {
    return state.snapshot;
  }

  /** Why {@link #current} may be out of date. Empty once the server has answered again. */
  public Optional<Exception> error() {
    return Optional.ofNullable(error);
  }

  /** Stops following and sends the last counts. {@link #current} goes on working. */
  @Override
  public void close() {
    following.cancel(null);
    threads.shutdown();
    Context.ROOT.run(() -> report(state));
  }

  private WatchResponse fetch() {
    var named = GetStreamRequest.newBuilder().setStream(stream).build();
    Stream found = connection.call(getGetStreamMethod(), named).getStream();
    var number = VersionRef.newBuilder().setNumber(found.getActiveVersion());
    var active = GetVersionRequest.newBuilder().setStream(stream).setVersion(number).build();
    return WatchResponse.newBuilder()
        .setStreamId(found.getId())
        .setRevision(found.getRevision())
        .setVersion(connection.call(getGetVersionMethod(), active).getVersion())
        .build();
  }

  private void follow() {
    var request = WatchRequest.newBuilder().setStream(stream).build();
    for (int failures = 0; !following.isCancelled(); failures++) {
      try (var attempt = following.withCancellation()) {
        var stub = DiscretizerServiceGrpc.newBlockingStub(connection.channel);
        for (var changes = attempt.call(() -> stub.watch(request)); changes.hasNext(); ) {
          apply(changes.next());
          failures = 0;
        }
        error = new IllegalStateException("the server ended the watch");
      } catch (Exception failure) {
        error = failure;
      }
      connection.reconnectAfter(Connection.backoffMillis(failures));
    }
  }

  /** Version numbers say nothing here: a rollback lowers them and a re-creation reuses them. */
  private void apply(WatchResponse change) {
    State old = state;
    error = null;
    if (change.getStreamId().equals(old.streamId) && change.getRevision() == old.revision) {
      return;
    }
    state =
        new State(new Snapshot(change.getVersion()), change.getStreamId(), change.getRevision());
    threads.execute(() -> report(old));
    try {
      onChange.accept(state.snapshot);
    } catch (RuntimeException failure) {
      LOG.log(Level.WARNING, "onChange failed for stream " + stream, failure);
    }
  }

  private void report(State counted) {
    if (reportMillis <= 0 || counted.streamId.isEmpty()) {
      return;
    }
    var request =
        ReportBinsRequest.newBuilder()
            .setStream(stream)
            .setStreamId(counted.streamId)
            .setVersion(counted.snapshot.version().getNumber())
            .addAllAttributes(counted.snapshot.takeCounts())
            .build();
    if (request.getAttributesCount() == 0) {
      return;
    }
    try {
      DiscretizerServiceGrpc.newBlockingStub(connection.channel)
          .withDeadlineAfter(REPORT_TIMEOUT_MILLIS, MILLISECONDS)
          .reportBins(request);
    } catch (StatusRuntimeException failure) {
      LOG.log(Level.DEBUG, "dropped bin counts of stream " + stream, failure);
    }
  }

  private static Thread daemon(Runnable work) {
    var thread = new Thread(work, "streamdisc-local");
    thread.setDaemon(true);
    return thread;
  }
}
