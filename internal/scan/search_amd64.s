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

// BLOCK leaves in DX a bit for each of the 32 positions from AX on, which is set if no bucket fits there.
#define BLOCK \
	PLACE(0, Y8, Y9, Y0)   \
	PLACE(1, Y10, Y11, Y1) \
	VPAND     Y1, Y0, Y0   \
	PLACE(2, Y12, Y13, Y1) \
	VPAND     Y1, Y0, Y0   \
	PLACE(3, Y14, Y5, Y1)  \
	VPAND     Y1, Y0, Y0   \
	VPCMPEQB  Y6, Y0, Y0   \
	VPMOVMSKB Y0, DX

// func searchVector(s string, from int, masks *[4][2][16]byte, found *chunk) (start int, filled uint)
// s is at least 35 bytes long, and has a whole window at from.
TEXT ·searchVector(SB), NOSPLIT, $0-56
	MOVQ s_base+0(FP), SI
	MOVQ s_len+8(FP), BX
	MOVQ from+16(FP), AX
	MOVQ masks+24(FP), DI
	MOVQ found+32(FP), R9
	SUBQ $35, BX // the start of the last block

	VBROADCASTI128 0(DI), Y8
	VBROADCASTI128 16(DI), Y9
	VBROADCASTI128 32(DI), Y10
	VBROADCASTI128 48(DI), Y11
	VBROADCASTI128 64(DI), Y12
	VBROADCASTI128 80(DI), Y13
	VBROADCASTI128 96(DI), Y14
	VBROADCASTI128 112(DI), Y5
	MOVL           $15, DX
	VMOVD          DX, X7
	VPBROADCASTB   X7, Y7
	VPXOR          Y6, Y6, Y6

	XORL R11, R11 // not 0 once there is a candidate

chunk:
	MOVQ    AX, R8
	XORL    R10, R10 // the block's number
	VMOVDQU Y6, (R9)

block:
	CMPQ AX, BX
	JGE  last
	BLOCK
	NOTL DX
	MOVL DX, (R9)(R10*4)
	ORL  DX, R11
	ADDQ $32, AX
	INCL R10
	CMPL R10, $8
	JNE  block

	TESTL R11, R11
	JZ    chunk
	JMP   some

last:
	// It overlaps the block before it, by CX positions.
	MOVQ AX, CX
	SUBQ BX, CX
	MOVQ BX, AX
	BLOCK
	NOTL DX
	SHRL CX, DX
	MOVL DX, (R9)(R10*4)
	ORL  DX, R11
	JZ   done

some:
	// The blocks are looked at only now, because a branch at each would be mispredicted.
	VPCMPEQD  (R9), Y6, Y0
	VMOVMSKPS Y0, R11
	XORL      $0xff, R11

done:
	MOVQ R8, start+40(FP)
	MOVQ R11, filled+48(FP)
	VZEROUPPER
	RET
