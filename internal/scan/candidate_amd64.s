//go:build !purego

#include "textflag.h"

// PLACE leaves in out, for each of 32 positions, the buckets that allow the byte at offset off.
// VPSHUFB ignores the bits 4 to 6 of an index, and gives 0 for a byte beyond ASCII, which no pattern has.
#define PLACE(off, low, high, out) \
	VMOVDQU off(SI)(AX*1), out \
	VPSRLW  $4, out, Y2        \
	VPAND   Y7, Y2, Y2         \
	VPSHUFB out, low, out      \
	VPSHUFB Y2, high, Y2       \
	VPAND   Y2, out, out

// func candidateAVX2(s string, from int, masks *[4][2][16]byte) int
// s is at least 35 bytes long, and has a whole window at from.
TEXT ·candidateAVX2(SB), NOSPLIT, $0-40
	MOVQ s_base+0(FP), SI
	MOVQ s_len+8(FP), BX
	MOVQ masks+24(FP), DI
	SUBQ $35, BX // the start of the last block

	VBROADCASTI128 0(DI), Y8
	VBROADCASTI128 16(DI), Y9
	VBROADCASTI128 32(DI), Y10
	VBROADCASTI128 48(DI), Y11
	VBROADCASTI128 64(DI), Y12
	VBROADCASTI128 80(DI), Y13
	VBROADCASTI128 96(DI), Y14
	VBROADCASTI128 112(DI), Y5
	MOVL           $15, AX
	VMOVD          AX, X7
	VPBROADCASTB   X7, Y7
	VPXOR          Y6, Y6, Y6

	// If from is inside the last block, R8 masks out the positions before it.
	MOVQ    from+16(FP), AX
	MOVQ    AX, CX
	CMPQ    AX, BX
	CMOVQGT BX, AX
	SUBQ    AX, CX
	MOVL    $-1, R8
	SHLL    CX, R8

block:
	PLACE(0, Y8, Y9, Y0)
	PLACE(1, Y10, Y11, Y1)
	VPAND Y1, Y0, Y0
	PLACE(2, Y12, Y13, Y1)
	VPAND Y1, Y0, Y0
	PLACE(3, Y14, Y5, Y1)
	VPAND Y1, Y0, Y0

	VPCMPEQB  Y6, Y0, Y0
	VPMOVMSKB Y0, DX
	NOTL      DX
	ANDL      R8, DX
	JNZ       found

	CMPQ    AX, BX
	JEQ     none
	ADDQ    $32, AX
	CMPQ    AX, BX
	CMOVQGT BX, AX // the last block overlaps the one before it
	JMP     block

found:
	BSFL DX, DX
	ADDQ DX, AX
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET

none:
	MOVQ $-1, ret+32(FP)
	VZEROUPPER
	RET
