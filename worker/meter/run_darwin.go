package meter

import "os"

func ownProgram() string {
	path, _ := os.Executable()
	return path
}
