//go:build !amd64 || purego

package scan

func suitsVector(string) bool { return false }

func searchVector(string, int, *[Window][2][16]byte, *chunk) (start int, filled uint) {
	panic("there is no kernel for this CPU")
}
