// Command dist packages a built ragrev-lsp for this platform. The Makefile runs
// it at the root of the checkout.
//
//	dist bundle FOLDER          adds ONNX Runtime and the licences to the program in FOLDER
//	dist archive OUT PATH...    packs a bundle, and then other paths, into the folder OUT
package main

import (
	"context"
	"log"
	"os"
	"runtime"
)

const name = "ragrev-lsp"

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "bundle":
		err = bundle(context.Background(), args[1])
	case len(args) >= 3 && args[0] == "archive":
		err = archive(args[1], args[2], args[3:])
	default:
		log.Fatal("usage: dist bundle FOLDER | dist archive OUT FOLDER [PATH...]")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func programName() string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
