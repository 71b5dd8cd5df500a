package streamdisc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import streamdisc.v1.Column;
import streamdisc.v1.Label;
import streamdisc.v1.Rows;

/**
 * Rows, held by column. All columns have equal lengths.
 *
 * <p>A label, like a nominal attribute's value, is a String, a Boolean or an integer (Byte to
 * Long). Null is missing. Columns are not copied: leave them unchanged until the batch is sent.
 */
public final class Batch {
  /** About 1 MiB of doubles. */
  private static final int VALUES_PER_REQUEST = 1 << 17;

  // Sorted, so that the server recognises a repeated batch however it was put together.
  private final Map<String, double[]> numeric = new TreeMap<>();
  private final Map<String, List<?>> nominal = new TreeMap<>();
  private List<?> labels;
  private double[] weights;
  private int rows = -1;

  /** Adds a numeric attribute. NaN is missing. */
  public Batch numeric(String name, double... values) {
    expect(name, values.length);
    numeric.put(name, values);
    return this;
  }

  /** Adds a numeric attribute, widened to double. */
  public Batch numeric(String name, float[] values) {
    return numeric(name, Snapshot.widen(values));
  }

  public Batch nominal(String name, List<?> values) {
    expect(name, values.size());
    nominal.put(name, values);
    return this;
  }

  /** A row with no label feeds drift monitoring only. */
  public Batch labels(List<?> labels) {
    expect("labels", labels.size());
    this.labels = labels;
    return this;
  }

  /** Repeat counts. Default: 1. */
  public Batch weights(double... weights) {
    for (double weight : weights) {
      if (!Double.isFinite(weight) || weight < 0) {
        throw new IllegalArgumentException(
            "a weight must be finite and not negative, not " + weight);
      }
    }
    expect("weights", weights.length);
    this.weights = weights;
    return this;
  }

  private void expect(String name, int length) {
    if (rows >= 0 && length != rows) {
      throw new IllegalArgumentException(name + " has " + length + " rows, not " + rows);
    }
    rows = length;
  }

  /** The batch as one or more messages. All are checked before the first can be sent. */
  List<Rows> split() {
    int width = numeric.size() + nominal.size() + 1;
    int step = (VALUES_PER_REQUEST + width - 1) / width;
    var parts = new ArrayList<Rows>();
    for (int start = 0; start == 0 || start < rows; start += step) {
      parts.add(part(start, Math.min(start + step, rows)));
    }
    return parts;
  }

  private Rows part(int start, int end) {
    var part = Rows.newBuilder();
    numeric.forEach(
        (name, values) -> {
          var column = Column.newBuilder().setName(name);
          Arrays.stream(values, start, end).forEach(column::addValues);
          part.addColumns(column);
        });
    nominal.forEach((name, values) -> part.addColumns(encode(name, values.subList(start, end))));
    if (labels != null) {
      Column classes = encode("labels", labels.subList(start, end));
      part.addAllClasses(classes.getLevelsList()).addAllLabels(classes.getCodesList());
    }
    if (weights != null) {
      Arrays.stream(weights, start, end).forEach(part::addWeights);
    }
    return part.build();
  }

  /** The distinct labels, and each row's position among them. */
  private static Column encode(String name, List<?> labels) {
    var column = Column.newBuilder().setName(name);
    var positions = new LinkedHashMap<Label, Integer>();
    for (Object label : labels) {
      column.addCodes(
          label == null
              ? -1
              : positions.computeIfAbsent(message(name, label), x -> positions.size()));
    }
    return column.addAllLevels(positions.keySet()).build();
  }

  private static Label message(String name, Object label) {
    if (label instanceof String text) {
      return Label.newBuilder().setText(text).build();
    }
    if (label instanceof Boolean flag) {
      return Label.newBuilder().setBoolean(flag).build();
    }
    if (label instanceof Long
        || label instanceof Integer
        || label instanceof Short
        || label instanceof Byte) {
      return Label.newBuilder().setInteger(((Number) label).longValue()).build();
    }
    throw new IllegalArgumentException(
        name + ": " + label + " is not a String, an integer or a Boolean");
  }
}
