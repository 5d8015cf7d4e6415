// Reads each line of standard input with go-logfmt, and prints its pairs as JSON.
// A line that go-logfmt refuses is null.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"log"
	"os"

	"github.com/go-logfmt/logfmt"
)

func pairs(line []byte) (pairs [][2]string) {
	decoder := logfmt.NewDecoder(bytes.NewReader(line))
	for decoder.ScanRecord() {
		for decoder.ScanKeyval() {
			pairs = append(pairs, [2]string{string(decoder.Key()), string(decoder.Value())})
		}
	}
	if decoder.Err() != nil {
		return nil
	}
	return pairs
}

func main() {
	lines, out := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	for lines.Scan() {
		if err := out.Encode(pairs(lines.Bytes())); err != nil {
			log.Fatal(err)
		}
	}
	if lines.Err() != nil {
		log.Fatal(lines.Err())
	}
}
