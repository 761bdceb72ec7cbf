package retrieve

import "golang.org/x/sys/cpu"

func dots(out []int32, rows, query []int8) {
	if !cpu.X86.HasAVX2 || len(out) == 0 || len(query) == 0 {
		dotsPortable(out, rows, query)
		return
	}
	_ = rows[len(out)*len(query)-1] // the kernel checks no bounds
	dotsAVX2(&out[0], &rows[0], &query[0], len(out), len(query))
}

//go:noescape
func dotsAVX2(out *int32, rows, query *int8, count, width int)
