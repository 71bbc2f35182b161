//go:build hadoop

package secure

import (
	"testing"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/counting"
)

// The containers have tokens alone, for the input, the journal and the channel's address.
func TestWordcountSurvivesItsWorkerAndItsApplicationMaster(t *testing.T) {
	rm := connect(t, config(t), client.Options{Credentials: login(t, "alice")})
	run := counting.Start(t, cluster(t), rm, "KRB5CCNAME=FILE:"+kinit(t, "alice"))
	run.KillWorker()
	run.KillMaster()
	run.Finish()
}
