import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Java's side of the benchmarks of client libraries. It does the same as ../peer. */
public class Peer {
  /** Long enough for the optimizing compiler to finish with the hot paths. */
  static final long WARM_UP_NANOS = 10_000_000_000L;

  public static void main(String[] args) throws Exception {
    if (args[0].equals("reports")) {
      reports(ApplicationId.fromString(args[1]), Integer.parseInt(args[2]));
    } else {
      requests(args[1], Integer.parseInt(args[2]), Integer.parseInt(args[3]));
    }
    System.exit(0);
  }

  static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
  }

  static void reports(ApplicationId app, int callers) throws Exception {
    YarnClient rm = YarnClient.createYarnClient();
    rm.init(new YarnConfiguration());
    rm.start();
    ExecutorService threads = Executors.newFixedThreadPool(callers);
    callFor(WARM_UP_NANOS, rm, app, threads, callers);
    long start = System.nanoTime();
    double cpu = cpuSeconds();
    long calls = callFor(3_000_000_000L, rm, app, threads, callers);
    System.out.println(calls / ((System.nanoTime() - start) / 1e9) + " " + (cpuSeconds() - cpu) / calls * 1e6);
  }

  static long callFor(long nanos, YarnClient rm, ApplicationId app, ExecutorService threads, int callers) throws Exception {
    long end = System.nanoTime() + nanos;
    List<Callable<Long>> loops = new ArrayList<>();
    for (int i = 0; i < callers; i++) {
      loops.add(() -> {
        long calls = 0;
        for (; System.nanoTime() < end; calls++) {
          rm.getApplicationReport(app).getYarnApplicationState();
        }
        return calls;
      });
    }
    long calls = 0;
    for (Future<Long> loop : threads.invokeAll(loops)) {
      calls += loop.get();
    }
    return calls;
  }

  static void requests(String address, int count, int hostCount) throws Exception {
    YarnConfiguration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.RM_SCHEDULER_ADDRESS, address);
    String[] hosts = new String[hostCount];
    for (int i = 0; i < hostCount; i++) {
      hosts[i] = "127.1." + i / 250 + "." + (i % 250 + 1);
    }
    for (long end = System.nanoTime() + WARM_UP_NANOS; System.nanoTime() < end; ) {
      round(conf, count, hosts);
    }
    System.out.println(round(conf, count, hosts));
  }

  static String round(YarnConfiguration conf, int count, String[] hosts) throws Exception {
    AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
    rm.init(conf);
    rm.start();
    rm.registerApplicationMaster("localhost", 0, "");
    Resource size = Resource.newInstance(1024, 1);
    Priority priority = Priority.newInstance(0);

    long start = System.nanoTime();
    double cpu = cpuSeconds();
    for (int i = 0; i < count; i++) {
      rm.addContainerRequest(new ContainerRequest(size, new String[] {hosts[i % hosts.length]}, null, priority));
    }
    for (int granted = 0; granted < count; ) {
      for (Container grant : rm.allocate(0).getAllocatedContainers()) {
        rm.removeContainerRequest(rm.getMatchingRequests(priority, grant.getNodeId().getHost(), size).get(0).iterator().next());
        granted++;
      }
    }
    String figures = (System.nanoTime() - start) / 1e9 + " " + (cpuSeconds() - cpu);
    rm.stop();
    return figures;
  }
}
