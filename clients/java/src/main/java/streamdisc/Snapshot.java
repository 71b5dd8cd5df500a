package streamdisc;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;

import com.google.protobuf.util.JsonFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import streamdisc.v1.BinCounts;
import streamdisc.v1.Bins;
import streamdisc.v1.Version;
import streamdisc.v1.VersionFile;

/** One version, ready to apply in process. It is thread-safe, and its cuts never change. */
public final class Snapshot {
  /** The bin of NaN. The k-th special value has bin {@code -2 - k}. */
  public static final int MISSING = -1;

  private static final int FILE_FORMAT = 1;
  private static final Attribute UNLISTED =
      new Attribute(Bins.newBuilder().addRepresentatives(0).build());

  private final Version version;
  private final Map<String, Attribute> attributes = new HashMap<>();
  private final Set<String> unbinned = new HashSet<>();

  public Snapshot(Version version) {
    this.version = version;
    version.getBinsList().forEach(bins -> attributes.put(bins.getName(), new Attribute(bins)));
    version.getUnbinnedList().forEach(name -> unbinned.add(name.getName()));
  }

  /** Reads a version file, as any of the clients writes it. */
  public static Snapshot load(Path path) throws IOException {
    var file = VersionFile.newBuilder();
    JsonFormat.parser().ignoringUnknownFields().merge(Files.readString(path), file);
    if (file.getFormat() != FILE_FORMAT || !file.hasVersion()) {
      throw new IOException(path + " is not a version file of format " + FILE_FORMAT);
    }
    try {
      return new Snapshot(file.getVersion());
    } catch (IllegalArgumentException damage) {
      throw new IOException(path + ": " + damage.getMessage(), damage);
    }
  }

  /** Writes a version file. A reader sees the old file or the new one, never a part. */
  public void save(Path path) throws IOException {
    var file = VersionFile.newBuilder().setFormat(FILE_FORMAT).setVersion(version);
    Path partial = path.resolveSibling(path.getFileName() + "." + UUID.randomUUID());
    try {
      Files.writeString(partial, JsonFormat.printer().print(file), CREATE_NEW, SYNC);
      Files.move(partial, path, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /** The version's number, cuts, labels and class counts. */
  public Version version() {
    return version;
  }

  /** The index of the value's bin. An attribute that the version lacks has one bin. */
  public int bin(String attribute, double value) {
    return attribute(attribute).bin(value);
  }

  /** {@link #bin} for each of many values. */
  public int[] bins(String attribute, double... values) {
    return attribute(attribute).bins(values);
  }

  public int[] bins(String attribute, float[] values) {
    return bins(attribute, widen(values));
  }

  /**
   * A number inside the value's bin that, unlike its index, outlasts a new cut. NaN for NaN, and
   * the value itself if the stream does not bin the attribute.
   */
  public double representative(String attribute, double value) {
    return unbinned.contains(attribute) ? value : attribute(attribute).representative(value);
  }

  /** The values binned since the last call. */
  List<BinCounts> takeCounts() {
    return attributes.values().stream().flatMap(each -> each.takeCounts().stream()).toList();
  }

  static double[] widen(float[] values) {
    var wide = new double[values.length];
    Arrays.setAll(wide, i -> values[i]);
    return wide;
  }

  private Attribute attribute(String name) {
    return attributes.getOrDefault(name, UNLISTED);
  }
}
