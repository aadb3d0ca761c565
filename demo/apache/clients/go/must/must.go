// Package must ends a program at its first error, and logs the line that made the failed call.
package must

import (
	"log"
	"os"
)

// Succeed ends the program if err is not nil.
func Succeed(err error) { exitOn(err) }

// Get returns a call's result, or ends the program if the call failed.
func Get[Result any](result Result, err error) Result {
	exitOn(err)
	return result
}

func exitOn(err error) {
	if err != nil {
		const callerOfThisPackage = 3
		_ = log.New(os.Stderr, "", log.Lshortfile).Output(callerOfThisPackage, err.Error())
		os.Exit(1)
	}
}
