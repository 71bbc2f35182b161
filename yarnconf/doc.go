// Package yarnconf tells a process what it can learn from its surroundings: the
// cluster's settings and, in a container, which container that is.
//
// [Load] finds Hadoop's site files and reads them as Hadoop does, with
// variables, final settings and includes. Every yarnkit client takes the
// resulting [Config]. Nothing guesses a cluster: with no files, Load fails and
// says where it looked. [LoadDir] reads one given folder, and [New] builds a
// Config from a map.
//
// A Config is immutable. [Config.With] derives one with a setting changed,
// [Config.Get] and its typed relatives read one, and [Config.Source] says which
// file set it. [Config.SSLClient] gives the settings of ssl-client.xml.
//
// In a container, Load also reads the settings that appsubmit shipped, so the
// nodes need no client configuration. [LoadContainer] gives the container's id,
// its folders and the staged files to pass on to workers.
package yarnconf
