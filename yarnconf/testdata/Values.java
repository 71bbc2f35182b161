import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * For each folder of site files, prints what Hadoop makes of the keys listed in its file "keys":
 * one line of folder, key and, all parted by NULs, "=" with the value in base64, "unset" or "error".
 */
public class Values {
  public static void main(String[] folders) throws Exception {
    HdfsConfiguration.init();
    for (String folder : folders) {
      Configuration conf = new YarnConfiguration();
      conf.setClassLoader(new URLClassLoader(new URL[] {new File(folder).toURI().toURL()}));
      conf.reloadConfiguration();
      for (String key : Files.readAllLines(Path.of(folder, "keys"))) {
        System.out.println(folder + "\0" + key + "\0" + outcome(conf, key));
      }
    }
  }

  static String outcome(Configuration conf, String key) {
    try {
      String value = conf.get(key);
      if (value == null) {
        return "unset";
      }
      return "=" + Base64.getEncoder().encodeToString(value.getBytes(StandardCharsets.UTF_8));
    } catch (RuntimeException e) {
      conf.reloadConfiguration();
      return "error";
    }
  }
}
