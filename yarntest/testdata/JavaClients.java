import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.util.Records;

/** Runs an unmanaged application with Hadoop's own clients, and prints what they saw. */
public class JavaClients {
  public static void main(String[] args) throws Exception {
    YarnConfiguration conf = new YarnConfiguration();
    YarnClient client = YarnClient.createYarnClient();
    client.init(conf);
    client.start();
    System.out.println("nodes " + client.getNodeReports(NodeState.RUNNING).size());
    System.out.println("queue " + client.getAllQueues().get(0).getQueueName());
    try {
      client.getApplicationReport(ApplicationId.newInstance(1, 1));
    } catch (ApplicationNotFoundException e) {
      System.out.println("unknown application refused");
    }

    ApplicationSubmissionContext submission = client.createApplication().getApplicationSubmissionContext();
    submission.setUnmanagedAM(true);
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    ApplicationId id = client.submitApplication(submission);
    var token = client.getAMRMToken(id);
    System.out.println("attempt " + token.decodeIdentifier().getApplicationAttemptId().getAttemptId());
    token.setService(ClientRMProxy.getAMRMTokenService(conf));
    UserGroupInformation.getCurrentUser().addToken(token);

    runContainers(conf);
    ApplicationReport report = client.getApplicationReport(id);
    System.out.println(report.getYarnApplicationState() + " " + report.getFinalApplicationStatus() + " " + report.getDiagnostics());
    client.stop();
  }

  static void runContainers(YarnConfiguration conf) throws Exception {
    AMRMClient<AMRMClient.ContainerRequest> rm = AMRMClient.createAMRMClient();
    rm.init(conf);
    rm.start();
    NMClient nm = NMClient.createNMClient();
    nm.init(conf);
    nm.start();
    System.out.println("maximum " + rm.registerApplicationMaster("", -1, "").getMaximumResourceCapability().getMemorySize());

    List<AMRMClient.ContainerRequest> requests = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      requests.add(new AMRMClient.ContainerRequest(Resource.newInstance(1500, 1), null, null, Priority.newInstance(1)));
      rm.addContainerRequest(requests.get(i));
    }
    List<Integer> exits = new ArrayList<>();
    while (exits.size() < 2) {
      var reply = rm.allocate(0.5f);
      for (Container container : reply.getAllocatedContainers()) {
        rm.removeContainerRequest(requests.remove(0));
        System.out.println("granted " + container.getResource().getMemorySize());
        nm.startContainer(container, ContainerLaunchContext.newInstance(null, Map.of("CODE", "7"), List.of("exit $CODE"), null, null, null));
      }
      reply.getCompletedContainersStatuses().forEach(status -> exits.add(status.getExitStatus()));
      Thread.sleep(20);
    }
    System.out.println("exits " + exits);
    rm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "from Java", "");
    nm.stop();
    rm.stop();
  }
}
