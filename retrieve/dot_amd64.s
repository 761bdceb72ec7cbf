#include "textflag.h"

// func dotsAVX2(out *int32, rows, query *int8, count, width int)
//
// VPMADDUBSW wants one side unsigned, so the query's signs move to the row.
// Its sums of two products cannot saturate, since no value is -128.
TEXT ·dotsAVX2(SB), NOSPLIT, $0-40
	MOVQ     out+0(FP), DI
	MOVQ     rows+8(FP), SI
	MOVQ     query+16(FP), DX
	MOVQ     count+24(FP), CX
	MOVQ     width+32(FP), BX
	VPCMPEQW Y4, Y4, Y4
	VPSRLW   $15, Y4, Y4      // sixteen ones

row:
	VPXOR Y0, Y0, Y0
	XORQ  AX, AX

step:
	PREFETCHT0 2048(SI)(AX*1)
	VMOVDQU    (DX)(AX*1), Y1
	VMOVDQU    (SI)(AX*1), Y2
	VPSIGNB    Y1, Y2, Y2
	VPABSB     Y1, Y1
	VPMADDUBSW Y2, Y1, Y2
	VPMADDWD   Y4, Y2, Y2
	VPADDD     Y2, Y0, Y0
	ADDQ       $32, AX
	CMPQ       AX, BX
	JLT        step

	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, (DI)
	ADDQ         $4, DI
	ADDQ         BX, SI
	DECQ         CX
	JNZ          row
	VZEROUPPER
	RET
