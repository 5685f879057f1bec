package testhint;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The probes that measured classes have hit since they were last reported. */
public final class Hits {
  /** A look at the stack costs as much as a thousand calls. */
  private static final int MAX_LOOKS = 300;

  private static final Map<String, Hits> BY_CLASS = new ConcurrentHashMap<>();
  private static boolean isWholeClass;
  private static boolean isInitialising;
  private static int looksLeft;

  private final boolean[] own;
  /** Those of static initialisers, which run for the first test and serve them all. */
  private final boolean[] shared;

  private boolean isEntered;

  private Hits(int count) {
    own = new boolean[count];
    shared = new boolean[count];
  }

  /** Each measured method calls this first. */
  public static boolean[] of(String id, int count) {
    Hits hits = BY_CLASS.get(id);
    if (hits == null) {
      BY_CLASS.putIfAbsent(id, hits = new Hits(count));
    }
    if (isInitialising || !hits.isEntered) {
      isInitialising = isWholeClass && looksLeft-- > 0 && isInStaticInitialiser();
      hits.isEntered = !isInitialising;
    }
    return isInitialising ? hits.shared : hits.own;
  }

  private static boolean isInStaticInitialiser() {
    return Arrays.stream(new Throwable().getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("<clinit>"));
  }

  static void reset(boolean forWholeClass) {
    BY_CLASS.clear();
    isWholeClass = forWholeClass;
    looksLeft = MAX_LOOKS;
  }

  static synchronized void report() {
    Map<String, Object> own = new HashMap<>();
    Map<String, Object> shared = new HashMap<>();
    BY_CLASS.forEach(
        (id, hits) -> {
          own.put(id, take(hits.own));
          shared.put(id, take(hits.shared));
          hits.isEntered = false;
        });
    looksLeft = MAX_LOOKS;
    if (!own.isEmpty()) {
      Wire.send("hits", "own", own, "shared", shared);
    }
  }

  /** Null if none was hit. */
  private static List<Integer> take(boolean[] probes) {
    List<Integer> hit = new ArrayList<>();
    for (int i = 0; i < probes.length; i++) {
      if (probes[i]) {
        hit.add(i);
        probes[i] = false;
      }
    }
    return hit.isEmpty() ? null : hit;
  }
}
