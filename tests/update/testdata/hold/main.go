// Hold runs a command, and keeps a file open for the first part of that time.
//
//	hold FILE DURATION COMMAND...
package main

import (
	"log"
	"os"
	"os/exec"
	"time"
)

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	duration, err := time.ParseDuration(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	time.AfterFunc(duration, func() { _ = file.Close() })
	cmd := exec.Command(os.Args[3], os.Args[4:]...)
	output, err := cmd.CombinedOutput()
	log.Printf("%s%v", output, err)
	os.Exit(cmd.ProcessState.ExitCode())
}
