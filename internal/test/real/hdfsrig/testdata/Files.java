import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.DataChecksum;

/** Carries out each argument, such as "write /a 100", with Hadoop's own client, and prints a line for it. */
public class Files {
  private static DistributedFileSystem fs;

  public static void main(String[] commands) throws Exception {
    fs = (DistributedFileSystem) FileSystem.get(new Configuration());
    for (String command : commands) {
      String[] words = command.split(" ");
      System.out.println(run(words[0], new Path(words[1]), words));
    }
    Runtime.getRuntime().halt(0); // An orderly exit would close the files that "flush" left open.
  }

  private static String run(String verb, Path path, String[] words) throws Exception {
    switch (verb) {
      case "hash":
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        try (InputStream in = new DigestInputStream(fs.open(path), digest)) {
          in.transferTo(OutputStream.nullOutputStream());
        }
        return HexFormat.of().formatHex(digest.digest());
      case "write": // path, size, and perhaps a checksum type and the bytes for each checksum
        var builder = fs.createFile(path).recursive();
        if (words.length > 3) {
          builder.checksumOpt(new ChecksumOpt(DataChecksum.Type.valueOf(words[3]), Integer.parseInt(words[4])));
        }
        try (OutputStream out = builder.build()) {
          return fill(out, words[2]);
        }
      case "flush": // path, size
        FSDataOutputStream out = fs.create(path);
        String hash = fill(out, words[2]);
        out.hflush();
        return hash;
      case "layout":
        FileStatus status = fs.getFileStatus(path);
        return "replication=" + status.getReplication() + " blocksize=" + status.getBlockSize()
            + " striped=" + status.isErasureCoded() + " encrypted=" + status.isEncrypted();
      case "stripe": // folder, policy
        fs.mkdirs(path);
        fs.enableErasureCodingPolicy(words[2]);
        fs.setErasureCodingPolicy(path, words[2]);
        return "done";
      case "quota": // folder, names, bytes
        fs.setQuota(path, Long.parseLong(words[2]), Long.parseLong(words[3]));
        return "done";
      case "zone": // folder, key
        fs.createEncryptionZone(path, words[2]);
        return "done";
      default:
        throw new IllegalArgumentException(verb);
    }
  }

  private static String fill(OutputStream out, String size) throws Exception {
    byte[] content = new byte[Integer.parseInt(size)];
    new Random(content.length).nextBytes(content);
    out.write(content);
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
  }
}
