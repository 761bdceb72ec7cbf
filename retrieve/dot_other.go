//go:build !amd64

package retrieve

func dots(out []int32, rows, query []int8) { dotsPortable(out, rows, query) }
