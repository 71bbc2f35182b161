package batch

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarn"
)

// A plan tells containers what the submitter was asked to do. A node takes about 100 ms to fetch
// any file, so a small plan travels with the application's secrets. A variable would be as quick,
// but nodes copy those into their logs, and a flag may hold a password.
const (
	planAlias     = "yarnkit.plan"
	planFile      = "yarnkit-plan"
	maxInlinePlan = 16 << 10
)

// An EncodedPlan is a gob, because arguments need not be UTF-8.
type EncodedPlan []byte

// EncodePlan returns what [Submitter.Run] sends, and [Play] reads.
func EncodePlan[Plan any](plan *Plan) (EncodedPlan, error) {
	var content bytes.Buffer
	err := gob.NewEncoder(&content).Encode(plan)
	return content.Bytes(), err
}

// ship adds the plan to the submitter's credentials, or to spec's files.
func (p EncodedPlan) ship(creds *auth.Credentials, spec *appsubmit.Spec) {
	inline := p
	if len(p) > maxInlinePlan {
		spec.Files = append(spec.Files, appsubmit.File{Name: planFile, Content: p})
		inline = nil // A submitter that is a task itself must not pass its own plan on.
	}
	creds.AddTokenFile(auth.TokenFile{Secrets: map[string]yarn.Secret{planAlias: yarn.NewSecret(inline)}})
}

func readPlan[Plan any](plan *Plan) error {
	tokens, err := auth.ReadTokenFile(os.Getenv("HADOOP_TOKEN_FILE_LOCATION"))
	if err != nil {
		return err
	}
	content := tokens.Secrets[planAlias].Reveal()
	if len(content) == 0 {
		if content, err = os.ReadFile(planFile); err != nil {
			return err
		}
	}
	if err := gob.NewDecoder(bytes.NewReader(content)).Decode(plan); err != nil {
		return fmt.Errorf("the executable is not a build of the program that submitted it: %w", err)
	}
	return nil
}
