//go:build hadoop

package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// NameService is the name of a cluster's HDFS under [Options.NameNodeHA].
const NameService = "ns1"

func (c *Cluster) layOutHDFS(opts Options) {
	if opts.NameNodeHA {
		c.layOutNameService()
	} else {
		nn := c.layOutNameNode("namenode")
		c.Settings["fs.defaultFS"] = "hdfs://" + nn.Address
		c.Settings["dfs.namenode.http-address"] = nn.WebAddress
	}
	if len(opts.DataNodes) == 0 {
		c.layOutDataNode("datanode", Node{})
	}
	for i, node := range opts.DataNodes {
		c.layOutDataNode("dn"+strconv.Itoa(i+1), node)
	}
	c.NameNode, c.DataNode = c.NameNodes[0], c.DataNodes[0]
}

func (c *Cluster) layOutNameNode(name string) *Daemon {
	nn := c.newDaemon(name, c.Host, "org.apache.hadoop.hdfs.server.namenode.NameNode", "NameNode RPC up at")
	nn.addWebFolders("hdfs")
	c.NameNodes = append(c.NameNodes, nn)
	return nn
}

// layOutNameService gives two NameNodes one folder of edits, which spares JournalNodes and ZooKeeper.
func (c *Cluster) layOutNameService() {
	maps.Copy(c.Settings, Settings{
		"fs.defaultFS":                    "hdfs://" + NameService,
		"dfs.nameservices":                NameService,
		"dfs.ha.namenodes." + NameService: "nn1,nn2",
		"dfs.client.failover.proxy.provider." + NameService: "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
	})
	for _, id := range []string{"nn1", "nn2"} {
		nn := c.layOutNameNode(id)
		c.Settings["dfs.namenode.rpc-address."+NameService+"."+id] = nn.Address
		c.Settings["dfs.namenode.http-address."+NameService+"."+id] = nn.WebAddress
		maps.Copy(nn.Settings, Settings{
			"dfs.ha.namenode.id":            id,
			"dfs.namenode.shared.edits.dir": "file://${test.cluster.dir}/edits",
			// Without it an observer answers every client, with what it last heard of.
			"dfs.namenode.state.context.enabled": "true",
		})
	}
}

func (c *Cluster) layOutDataNode(name string, node Node) {
	dn := c.newDaemon(name, cmp.Or(node.Host, c.Host),
		"org.apache.hadoop.hdfs.server.datanode.DataNode", "Successfully sent block report")
	maps.Copy(dn.Settings, Settings{
		"dfs.datanode.hostname":     dn.Host,
		"dfs.datanode.address":      dn.Address,
		"dfs.datanode.http.address": dn.WebAddress,
		"dfs.datanode.ipc.address":  FreeAddress(dn.Host),
	})
	dn.addWebFolders("datanode")
	dn.add(node.Extras)
	c.DataNodes = append(c.DataNodes, dn)
}

// addWebFolders makes the folders for web pages that HDFS's daemons insist on, and that Maven's jars lack.
func (d *Daemon) addWebFolders(name string) {
	d.Files["webapps/"+name+"/empty"] = ""
	d.Files["webapps/static/empty"] = ""
}

// formatHDFS formats the first NameNode, and gives the other a copy of its folder.
func (c *Cluster) formatHDFS() error {
	if c.NameNode == nil {
		return nil
	}
	if _, err := c.NameNode.program("-format", "-force").Output(context.Background()); err != nil {
		return err
	}
	for _, nn := range c.NameNodes[1:] {
		if err := run(exec.Command("cp", "-r", filepath.Join(c.NameNode.Dir, "dfs"), nn.Dir)); err != nil {
			return err
		}
	}
	return nil
}

// electNameNode makes the first NameNode of a name service active, once both know every DataNode.
func (c *Cluster) electNameNode() error {
	if len(c.NameNodes) < 2 {
		return nil
	}
	for _, dn := range c.DataNodes {
		if err := dn.awaitLine(dn.ReadyLine, len(c.NameNodes)); err != nil {
			return err
		}
	}
	return c.HAAdmin("-transitionToActive", "--forceactive", c.NameNode.Name)
}

// ActivateNameNode makes nn the active NameNode. The other becomes a standby first, unless it is dead or frozen.
// A NameNode that was frozen while active must be restarted, not thawed: nothing here fences it.
func (c *Cluster) ActivateNameNode(t testing.TB, nn *Daemon) {
	t.Helper()
	for _, other := range c.NameNodes {
		if other != nn && other.running() && !other.frozen {
			must(t, c.HAAdmin("-transitionToStandby", other.Name))
		}
	}
	must(t, c.HAAdmin("-transitionToActive", "--forceactive", nn.Name))
}

// HAAdmin runs "hdfs haadmin", as in HAAdmin("-transitionToObserver", "nn2").
func (c *Cluster) HAAdmin(args ...string) error {
	_, err := c.AsSuperuser("org.apache.hadoop.hdfs.tools.DFSHAAdmin", args...).Output(context.Background())
	return err
}

// DFSAdmin runs "hdfs dfsadmin" and returns what it printed, as in DFSAdmin("-safemode", "enter").
func (c *Cluster) DFSAdmin(args ...string) (string, error) {
	return c.AsSuperuser("org.apache.hadoop.hdfs.tools.DFSAdmin", args...).Output(context.Background())
}

// AsSuperuser is [Cluster.Java] as the user who runs HDFS, with Kerberos or without.
func (c *Cluster) AsSuperuser(class string, args ...string) Program {
	p := c.Java(class, args...)
	if keytab := c.NameNode.Settings["dfs.namenode.keytab.file"]; keytab != "" {
		p.Env = slices.Concat(p.Env, []string{"KRB5KEYTAB=" + keytab, fmt.Sprintf("KRB5PRINCIPAL=hdfs/%s@%s", principalHost(c.Host), Realm)})
	}
	return p
}
