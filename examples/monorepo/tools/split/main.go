// Split writes each value of a JSON object to a file of its own.
//
//	split TABLE FOLDER
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
)

func main() {
	table, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var rows map[string]json.RawMessage
	if err := json.Unmarshal(table, &rows); err != nil {
		log.Fatal(err)
	}
	for name, row := range rows {
		if err := os.WriteFile(filepath.Join(os.Args[2], name+".json"), row, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
