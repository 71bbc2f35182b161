import org.apache.hadoop.util.VersionInfo;

/** Prints the Hadoop release on the classpath, then the arguments. */
public class Release {
  public static void main(String[] args) {
    System.out.println(VersionInfo.getVersion() + " " + String.join(",", args));
  }
}
