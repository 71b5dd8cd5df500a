package streamdisc;

import java.time.Duration;
import java.util.function.Consumer;

/** How a {@link LocalDiscretizer} starts and reports. */
public final class FollowOptions {
  Snapshot start;
  Duration reportEvery = Duration.ofSeconds(10);
  Consumer<Snapshot> onChange = snapshot -> {};

  /** A version to use until the server answers, as from {@link Snapshot#load}. */
  public FollowOptions start(Snapshot start) {
    this.start = start;
    return this;
  }

  /** How often to send bin counts for drift monitoring. Default: 10 seconds. Zero is never. */
  public FollowOptions reportEvery(Duration reportEvery) {
    this.reportEvery = reportEvery;
    return this;
  }

  /** Called with the server's active version, and again whenever that changes. */
  public FollowOptions onChange(Consumer<Snapshot> onChange) {
    this.onChange = onChange;
    return this;
  }
}
