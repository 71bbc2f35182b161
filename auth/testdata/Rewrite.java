import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;

/** Rewrites each token file in the other format, and prints its token "ns" as text. */
public class Rewrite {
  public static void main(String[] paths) throws Exception {
    for (int format = 0; format < 2; format++) {
      Credentials credentials = Credentials.readTokenStorageFile(new File(paths[format]), new Configuration());
      try (DataOutputStream out = new DataOutputStream(new FileOutputStream(paths[format]))) {
        credentials.writeTokenStorageToStream(out, Credentials.SerializedFormat.valueOf(1 - format));
      }
      System.out.println(credentials.getToken(new Text("ns")).encodeToUrlString());
    }
  }
}
