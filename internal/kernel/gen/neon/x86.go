package neon

const (
	zeros Template = "movi d.16b, #0"
	ones  Template = "movi d.16b, #255"
)

// templates has x86's instructions, whose sources are a and b in Intel's order, and whose constant is n.
var templates = map[string]Template{
	"VANDPS":  "and d.16b, a.16b, b.16b",
	"VANDPD":  "and d.16b, a.16b, b.16b",
	"VPAND":   "and d.16b, a.16b, b.16b",
	"VANDNPS": "bic d.16b, b.16b, a.16b",
	"VPANDN":  "bic d.16b, b.16b, a.16b",
	"VORPS":   "orr d.16b, a.16b, b.16b",
	"VPOR":    "orr d.16b, a.16b, b.16b",
	"VXORPS":  "eor d.16b, a.16b, b.16b",
	"VXORPD":  "eor d.16b, a.16b, b.16b",
	"VPXOR":   "eor d.16b, a.16b, b.16b",

	"VADDPS":       "fadd d.4s, a.4s, b.4s",
	"VADDPD":       "fadd d.2d, a.2d, b.2d",
	"VSUBPS":       "fsub d.4s, a.4s, b.4s",
	"VSUBPD":       "fsub d.2d, a.2d, b.2d",
	"VMULPS":       "fmul d.4s, a.4s, b.4s",
	"VMULPD":       "fmul d.2d, a.2d, b.2d",
	"VMINPS":       "fmin d.4s, a.4s, b.4s",
	"VMINPD":       "fmin d.2d, a.2d, b.2d",
	"VMAXPS":       "fmax d.4s, a.4s, b.4s",
	"VMAXPD":       "fmax d.2d, a.2d, b.2d",
	"VSQRTPS":      "fsqrt d.4s, a.4s",
	"VFMADD231PS":  "mov d.16b, o.16b; fmla d.4s, a.4s, b.4s",
	"VFMADD231PD":  "mov d.16b, o.16b; fmla d.2d, a.2d, b.2d",
	"VFMADD213PS":  "mov d.16b, b.16b; fmla d.4s, a.4s, o.4s",
	"VFNMADD213PS": "mov d.16b, b.16b; fmls d.4s, a.4s, o.4s",

	"VPADDB":   "add d.16b, a.16b, b.16b",
	"VPADDW":   "add d.8h, a.8h, b.8h",
	"VPADDD":   "add d.4s, a.4s, b.4s",
	"VPADDQ":   "add d.2d, a.2d, b.2d",
	"VPADDSW":  "sqadd d.8h, a.8h, b.8h",
	"VPHADDD":  "addp d.4s, a.4s, b.4s",
	"VPSUBW":   "sub d.8h, a.8h, b.8h",
	"VPSUBD":   "sub d.4s, a.4s, b.4s",
	"VPABSW":   "abs d.8h, a.8h",
	"VPMULLW":  "mul d.8h, a.8h, b.8h",
	"VPMADDWD": "smull t.4s, a.4h, b.4h; smull2 u.4s, a.8h, b.8h; addp d.4s, t.4s, u.4s",
	"VPMAXUB":  "umax d.16b, a.16b, b.16b",
	"VPMAXSW":  "smax d.8h, a.8h, b.8h",
	"VPMINSD":  "smin d.4s, a.4s, b.4s",
	"VPMAXSD":  "smax d.4s, a.4s, b.4s",
	"VPMINUD":  "umin d.4s, a.4s, b.4s",
	"VPMAXUD":  "umax d.4s, a.4s, b.4s",
	"VPCMPEQD": "cmeq d.4s, a.4s, b.4s",
	"VPCMPGTD": "cmgt d.4s, a.4s, b.4s",
	"VPCMPGTW": "cmgt d.8h, a.8h, b.8h",
	"VPSLLW":   "shl d.8h, a.8h, #n",
	"VPSLLD":   "shl d.4s, a.4s, #n",
	"VPSRLW":   "ushr d.8h, a.8h, #n",
	"VPSRLD":   "ushr d.4s, a.4s, #n",
	"VPSRLQ":   "ushr d.2d, a.2d, #n",
	"VPSRAD":   "sshr d.4s, a.4s, #n",

	"VPSHUFB":     "tbl d.16b, {a.16b}, b.16b",
	"VPUNPCKLDQ":  "zip1 d.4s, a.4s, b.4s",
	"VPUNPCKHDQ":  "zip2 d.4s, a.4s, b.4s",
	"VPUNPCKLQDQ": "zip1 d.2d, a.2d, b.2d",
	"VPUNPCKHQDQ": "zip2 d.2d, a.2d, b.2d",
	"VUNPCKLPD":   "zip1 d.2d, a.2d, b.2d",
	"VUNPCKHPD":   "zip2 d.2d, a.2d, b.2d",
	"VPACKSSDW":   "sqxtn d.4h, a.4s; sqxtn2 d.8h, b.4s",
	"VPACKSSWB":   "sqxtn d.8b, a.8h; sqxtn2 d.16b, b.8h",

	"VCVTDQ2PS":  "scvtf d.4s, a.4s",
	"VCVTPD2DQY": "fcvtns t.2d, a.2d; fcvtns u.2d, A.2d; uzp1 d.4s, t.4s, u.4s",
	"VCVTPS2PD":  "fcvtl d.2d, a.2s | fcvtl2 d.2d, a.4s",
	"VCVTPH2PS":  "fcvtl d.4s, a.4h | fcvtl2 d.4s, a.8h",
	"VCVTDQ2PD":  "sxtl t.2d, a.2s; scvtf d.2d, t.2d | sxtl2 t.2d, a.4s; scvtf d.2d, t.2d",
	"VPMOVZXBW":  "uxtl d.8h, a.8b | uxtl2 d.8h, a.16b",
	"VPMOVZXWD":  "uxtl d.4s, a.4h | uxtl2 d.4s, a.8h",
	"VPMOVZXBD":  "uxtl t.8h, a.8b; uxtl d.4s, t.4h | uxtl t.8h, a.8b; uxtl2 d.4s, t.8h",
	"VPMOVSXBD":  "sxtl t.8h, a.8b; sxtl d.4s, t.4h | sxtl t.8h, a.8b; sxtl2 d.4s, t.8h",

	"VMOVMSKPD": "uzp2 t.4s, a.4s, A.4s; ushr t.4s, t.4s, #31; xtn t.4h, t.4s; mov x, t.d[0]; " +
		"ORR x>>15, x, x; ORR x>>30, x, x; AND $15, x, d",
	"VMOVMSKPS": "uzp2 t.8h, a.8h, A.8h; ushr t.8h, t.8h, #15; xtn t.8b, t.8h; mov x, t.d[0]; " +
		"ORR x>>7, x, x; ORR x>>14, x, x; ORR x>>28, x, x; AND $255, x, d",
}

// tests has those that set only the flags, for one vector as both operands. The zero flag is set if d is 0.
var tests = map[string]Template{
	"VPTEST":  "orr t.16b, a.16b, A.16b; umaxp t.4s, t.4s, t.4s; mov d, t.d[0]",
	"VTESTPS": "orr t.16b, a.16b, A.16b; umaxp t.4s, t.4s, t.4s; mov x, t.d[0]; AND $0x8000000080000000, x, d",
}

// widening has how many times larger than its source the result of an instruction is.
var widening = map[string]int{
	"VCVTPS2PD": 2, "VCVTPH2PS": 2, "VCVTDQ2PD": 2, "VPMOVZXBW": 2, "VPMOVZXWD": 2, "VPMOVZXBD": 4, "VPMOVSXBD": 4,
}

// A shuffle is an instruction together with a constant that chooses what it does.
type shuffle struct {
	opcode   string
	constant int
}

var shuffles = map[shuffle]Template{
	{"VSHUFPS", 0b10_00_10_00}:   "uzp1 d.4s, a.4s, b.4s",
	{"VSHUFPS", 0b11_01_11_01}:   "uzp2 d.4s, a.4s, b.4s",
	{"VSHUFPD", 0b01_01}:         "ext d.16b, a.16b, b.16b, #8",
	{"VPSHUFD", 0b10_11_00_01}:   "rev64 d.4s, a.4s",
	{"VPSHUFD", 0b01_00_11_10}:   "ext d.16b, a.16b, a.16b, #8",
	{"VPSHUFD", 0b00_01_10_11}:   "rev64 t.4s, a.4s; ext d.16b, t.16b, t.16b, #8",
	{"VPERMILPS", 0b10_11_00_01}: "rev64 d.4s, a.4s",
	{"VPERMILPS", 0b01_00_11_10}: "ext d.16b, a.16b, a.16b, #8",

	{"VCMPPS", 0x02}: "fcmge d.4s, b.4s, a.4s", // a ≤ b
	{"VCMPPS", 0x12}: "fcmge d.4s, b.4s, a.4s",
	{"VCMPPD", 0x12}: "fcmge d.2d, b.2d, a.2d",
	{"VCMPPS", 0x1a}: "fcmgt t.4s, a.4s, b.4s; mvn d.16b, t.16b", // not a > b
}
