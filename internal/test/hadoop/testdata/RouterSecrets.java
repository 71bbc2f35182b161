import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenSecretManager;

/** Keeps a Router's tokens in memory. Hadoop's own choices need ZooKeeper or a database. */
public class RouterSecrets extends AbstractDelegationTokenSecretManager<DelegationTokenIdentifier> {
  private static final long DAY = 24 * 60 * 60 * 1000;

  public RouterSecrets(Configuration unused) throws IOException {
    super(DAY, 7 * DAY, DAY, DAY);
    startThreads();
  }

  @Override
  public DelegationTokenIdentifier createIdentifier() {
    return new DelegationTokenIdentifier();
  }
}
