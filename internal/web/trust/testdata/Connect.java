import java.io.IOException;
import java.net.URL;
import javax.net.ssl.HttpsURLConnection;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.ssl.SSLFactory;

/** For each argument VERIFIER=URL, prints whether Hadoop's client accepts the server there. */
public class Connect {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    for (String arg : args) {
      String[] parts = arg.split("=");
      conf.set("hadoop.ssl.hostname.verifier", parts[0]);
      SSLFactory factory = new SSLFactory(SSLFactory.Mode.CLIENT, conf);
      factory.init();
      HttpsURLConnection connection = (HttpsURLConnection) new URL(parts[1]).openConnection();
      factory.configure(connection);
      try {
        System.out.println(connection.getResponseCode() == 200);
      } catch (IOException refusal) {
        System.out.println(false);
      }
      factory.destroy();
    }
  }
}
