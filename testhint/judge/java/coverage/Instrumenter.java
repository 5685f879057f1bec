package testhint.coverage;

import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.instr.ClassInstrumenter;
import org.jacoco.core.internal.instr.IProbeArrayStrategy;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import testhint.Json;

/** Puts JaCoCo's probes in a class. It adds no field or method, which reflection would find. */
public final class Instrumenter implements Function<String, Object> {
  /** Takes an id and a class. Also gives each method as a class of its own, which is quick to analyse. */
  @Override
  public Object apply(String question) {
    String[] parts = question.split(" ");
    byte[] original = Base64.getDecoder().decode(parts[1]);
    ClassNode node = new ClassNode();
    new ClassReader(original).accept(node, 0);
    node.fields.clear();
    List<Object> methods = new ArrayList<>();
    int total = 0;
    for (MethodNode method : node.methods) {
      node.methods = Collections.singletonList(method);
      ClassWriter alone = new ClassWriter(0);
      node.accept(alone);
      Strategy counter = new Strategy("", 0);
      instrument(alone.toByteArray(), counter);
      methods.add(Json.object("content", text(alone.toByteArray()), "first", total, "count", counter.count));
      total += counter.count;
    }
    return Json.object("content", text(instrument(original, new Strategy(parts[0], total))), "methods", methods);
  }

  private static byte[] instrument(byte[] original, Strategy strategy) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    boolean hasFrames = InstrSupport.needsFrames(InstrSupport.getMajorVersion(reader));
    reader.accept(
        new ClassProbesAdapter(new ClassInstrumenter(strategy, writer), hasFrames), ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  private static String text(byte[] content) {
    return Base64.getEncoder().encodeToString(content);
  }

  /** Each method asks testhint.Hits for the probes of its class. */
  private static final class Strategy implements IProbeArrayStrategy {
    private final String id;
    private int count;

    Strategy(String id, int count) {
      this.id = id;
      this.count = count;
    }

    @Override
    public int storeInstance(MethodVisitor method, boolean isInitialiser, int variable) {
      method.visitLdcInsn(id);
      InstrSupport.push(method, count);
      method.visitMethodInsn(Opcodes.INVOKESTATIC, "testhint/Hits", "of", "(Ljava/lang/String;I)[Z", false);
      method.visitVarInsn(Opcodes.ASTORE, variable);
      return 2;
    }

    @Override
    public void addMembers(ClassVisitor owner, int probeCount) {
      count = probeCount;
    }
  }
}
