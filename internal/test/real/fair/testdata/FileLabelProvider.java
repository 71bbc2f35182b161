import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsMappingProvider;

/** Labels nodes from the lines HOST=LABEL of node-labels.properties on the classpath. */
public class FileLabelProvider extends RMNodeLabelsMappingProvider {
  public FileLabelProvider() {
    super("FileLabelProvider");
  }

  @Override
  public Map<NodeId, Set<NodeLabel>> getNodeLabels(Set<NodeId> nodes) {
    Properties byHost = new Properties();
    try (InputStream in = getClass().getResourceAsStream("/node-labels.properties")) {
      byHost.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<NodeId, Set<NodeLabel>> labels = new HashMap<>();
    for (NodeId node : nodes) {
      String label = byHost.getProperty(node.getHost());
      labels.put(node, label == null ? Set.of() : Set.of(NodeLabel.newInstance(label)));
    }
    return labels;
  }
}
