package run

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func tasksOf(list io.Reader) (tasks []task, err error) {
	err = readList(list, func(t task) error { tasks = append(tasks, t); return nil })
	return tasks, err
}

func TestAListReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, list := range []string{
		"a b\n\né\n", "a b\n \t\né", "\ufeffa b\r\n\r\né\r\n", "a b\r\ré\r",
		"\xff\xfea\x00 \x00b\x00\r\x00\n\x00\r\x00\n\x00\xe9\x00",
	} {
		for _, r := range []io.Reader{strings.NewReader(list), iotest.OneByteReader(strings.NewReader(list))} {
			tasks, err := tasksOf(r)
			require.NoError(t, err)
			require.Equal(t, []task{{Number: 1, Text: "a b"}, {Number: 3, Text: "é"}}, tasks, "%q", list)
		}
	}
}

func TestLocalRanksCountEachHost(t *testing.T) {
	hosts := []string{"a", "b", "b", "b", "c"}
	require.Equal(t, []string{"LOCAL_RANK=0", "LOCAL_WORLD_SIZE=1"}, localRanks(0, hosts))
	require.Equal(t, []string{"LOCAL_RANK=2", "LOCAL_WORLD_SIZE=3"}, localRanks(3, hosts))
}

func FuzzList(f *testing.F) {
	f.Add("\ufeffa\r\n\rb\xff\n")
	f.Fuzz(func(t *testing.T, list string) {
		tasks, _ := tasksOf(strings.NewReader(list))
		for _, task := range tasks {
			require.False(t, strings.ContainsAny(task.line(), "\x00\r\n"), "%q", task.line())
		}
	})
}
