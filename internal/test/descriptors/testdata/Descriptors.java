import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.FileDescriptorSet;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FileDescriptor;

/** Prints, in base64, the descriptors of the generated classes named as arguments, and their imports. */
public class Descriptors {
  private static final FileDescriptorSet.Builder files = FileDescriptorSet.newBuilder();
  private static final Set<String> seen = new HashSet<>();

  public static void main(String[] classes) throws Exception {
    for (String name : classes) {
      add((FileDescriptor) Class.forName(name).getMethod("getDescriptor").invoke(null));
    }
    System.out.print(Base64.getEncoder().encodeToString(files.build().toByteArray()));
  }

  private static void add(FileDescriptor file) {
    if (seen.add(file.getName())) {
      file.getDependencies().forEach(Descriptors::add);
      files.addFile(file.toProto());
    }
  }
}
