package testhint.coverage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.internal.data.CRC64;
import org.objectweb.asm.ClassReader;

/** Has JaCoCo say which lines and branches of a class ran, given the probes that were hit. */
public final class LineCounter implements Function<String, Object> {
  /** Takes a class, and a 0 or 1 for each of its probes. */
  @Override
  public Object apply(String question) {
    String[] parts = question.split(" ");
    byte[] content = Base64.getDecoder().decode(parts[0]);
    boolean[] probes = new boolean[parts[1].length()];
    for (int i = 0; i < probes.length; i++) {
      probes[i] = parts[1].charAt(i) == '1';
    }
    String name = new ClassReader(content).getClassName();
    ExecutionDataStore store = new ExecutionDataStore();
    store.put(new ExecutionData(CRC64.classId(content), name, probes));
    List<Object> lines = new ArrayList<>();
    try {
      new Analyzer(store, coverage -> addLines(coverage, lines)).analyzeClass(content, name);
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
    return lines;
  }

  private static void addLines(IClassCoverage coverage, List<Object> lines) {
    for (int number = coverage.getFirstLine(); number <= coverage.getLastLine(); number++) {
      ICounter code = coverage.getLine(number).getInstructionCounter();
      ICounter branches = coverage.getLine(number).getBranchCounter();
      if (code.getTotalCount() > 0) {
        lines.add(
            new Object[] {number, code.getCoveredCount() > 0, branches.getCoveredCount(), branches.getTotalCount()});
      }
    }
  }
}
