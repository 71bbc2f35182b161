import org.apache.hadoop.security.authentication.util.KerberosName;

/** For each three arguments (rules, mechanism and name), prints the short name, or "!" if there is none. */
public class ShortNames {
  public static void main(String[] args) {
    for (int i = 0; i < args.length; i += 3) {
      try {
        KerberosName.setRules(args[i]);
        KerberosName.setRuleMechanism(args[i + 1]);
        System.out.println(new KerberosName(args[i + 2]).getShortName());
      } catch (Exception refusal) {
        System.out.println("!");
      }
    }
  }
}
