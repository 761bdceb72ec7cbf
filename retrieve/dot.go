package retrieve

import "math"

// lane is the number of bytes that the widest kernel multiplies at once.
const lane = 32

// padded returns the length of a vector's 8-bit form.
func padded(dim int) int { return (dim + lane - 1) / lane * lane }

// quantise writes a vector's difference from centre as whole numbers from -127
// to 127, and returns what one of them is worth.
func quantise(out []int8, vector, centre []float32) (scale float32) {
	for i, x := range vector {
		scale = max(scale, float32(math.Abs(float64(x-centre[i])))/127)
	}
	clear(out)
	for i, x := range vector {
		if scale > 0 {
			out[i] = int8(math.Round(float64((x - centre[i]) / scale)))
		}
	}
	return scale
}

// dotsPortable sets each of out to the product of query and the next of rows.
func dotsPortable(out []int32, rows, query []int8) {
	for i := range out {
		row := rows[i*len(query):][:len(query)]
		var even, odd int32
		for j := 1; j < len(query); j += 2 {
			even += int32(row[j-1]) * int32(query[j-1])
			odd += int32(row[j]) * int32(query[j])
		}
		out[i] = even + odd
	}
}
