package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["descent"] = func(c *emitter) {
		descend(c, "descendAVX2")
		descend(c, "descendNEON")
	}
}

// These are package kernel's.
const (
	leafGroups  = 4
	leafPoints  = leafGroups * groupLanes
	maxDepth    = 8
	shortTags   = 1 << 12
	leastNormal = 1 << 23
	rootBias    = 127 << 22
	finished    = -1
	abandoned   = -2
)

// The layout of a kernel.descent, in bytes.
const (
	branchFirst = planeBytes
	branchShift = 7
	branchBytes = 1 << branchShift

	descentBest   = 0
	descentRounds = descentBest + planeBytes
	descentTagged = descentRounds + (leafGroups-1)*planeBytes
	descentPath   = descentTagged + 4*shortTags/leafPoints
	descentLimit  = descentPath + (maxDepth+1)*branchBytes
	descentNext   = descentLimit + 4
	descentDepth  = descentNext + 4
	descentTags   = descentDepth + 4
)

// groupWords are a word for each row of a group.
type groupWords = [2]reg.VecVirtual

// A descender emits kernel.Descent.Run. Most of its time goes to waiting for the
// step before, so wider vectors would gain it little.
type descender struct {
	groupLoop
	query, dim, stride reg.Register // stride is the bytes of a group of points
	state              operand.Mem
	branch             reg.GPVirtual // the deepest on the path
	node               reg.GPVirtual
	limit              reg.VecVirtual
	children           groupWords // of the branch
}

func descend(e *emitter, name string) {
	e.begin(name, "func(query *float32, dim int, boxes, leaves *uint32, inner, nodes, term, ahead, places int, linear, root, constant float32, visits int, state *int32) int")
	c := descender{groupLoop: groupLoop{e}}
	c.query, c.dim = c.param("query"), c.param("dim")
	c.stride = c.GP64()
	c.LEAQ(operand.Mem{Base: c.dim, Disp: 1}, c.stride)
	c.IMUL3Q(operand.U8(planeBytes), c.stride, c.stride)
	c.state = operand.Mem{Base: c.param("state")}
	c.branch, c.node = c.GP64(), c.GP64()
	c.MOVL(c.state.Offset(descentDepth), c.branch.As32())
	c.SHLL(operand.U8(branchShift), c.branch.As32())
	c.MOVL(c.state.Offset(descentNext), c.node.As32())
	c.limit = c.YMM()
	c.VPBROADCASTD(c.state.Offset(descentLimit), c.limit)
	c.children = groupWords{c.YMM(), c.YMM()}
	visits := c.param("visits")
	c.TESTL(c.node.As32(), c.node.As32())
	c.JS(operand.LabelRef("done"))

	c.Label("visit")
	c.DECQ(visits)
	c.CMPQ(c.node, c.argument("inner"))
	c.JLT(operand.LabelRef("branch"))
	c.CMPQ(c.node, c.argument("nodes"))
	c.JGE(operand.LabelRef("abandon"))
	c.leaf()

	c.Label("back")
	c.TESTQ(c.branch, c.branch)
	c.JEQ(operand.LabelRef("finish"))
	c.children = c.load(c.inBranch(0), c.children)
	c.Label("pick")
	c.pick()
	c.TESTQ(visits, visits)
	c.JNE(operand.LabelRef("visit"))
	c.JMP(operand.LabelRef("done"))

	c.Label("up")
	c.SUBQ(operand.U32(branchBytes), c.branch)
	c.JMP(operand.LabelRef("back"))

	c.Label("branch")
	c.branchOut()
	c.JMP(operand.LabelRef("pick"))

	c.Label("abandon")
	c.MOVQ(operand.I32(abandoned), c.node)
	c.JMP(operand.LabelRef("done"))
	c.Label("finish")
	c.MOVQ(operand.I32(finished), c.node)
	c.Label("done")
	c.MOVL(c.node.As32(), c.state.Offset(descentNext))
	c.VMOVD(c.limit.AsX(), c.state.Offset(descentLimit))
	c.SHRL(operand.U8(branchShift), c.branch.As32())
	c.MOVL(c.branch.As32(), c.state.Offset(descentDepth))
	c.leave(visits)
}

// words declares 64 constant words.
func (c descender) words(name string, word func(i uint32) uint32) operand.Mem {
	words := make([]uint32, leafPoints)
	for i := range words {
		words[i] = word(uint32(i))
	}
	return c.table(name, words)
}

// every declares a vector with one word in all its lanes.
func (c descender) every(name string, word uint32) operand.Mem {
	return c.table(name, []uint32{word, word, word, word, word, word, word, word})
}

func (c descender) numbers() operand.Mem {
	return c.words("numbers", func(i uint32) uint32 { return i })
}

func (c descender) inBranch(offset int) operand.Mem {
	return operand.Mem{Base: c.state.Base, Index: c.branch, Scale: 1, Disp: descentPath + offset}
}

func (c descender) load(from operand.Mem, to groupWords) groupWords {
	for i, v := range to {
		c.VMOVDQU(from.Offset(32*i), v)
	}
	return to
}

func (c descender) store(from groupWords, to operand.Mem) {
	for i, v := range from {
		c.VMOVDQU(v, to.Offset(32*i))
	}
}

// foldGaps sets each sum to that of eight rows, whose planes lie at an address.
// All addresses count from one register, which ends at the caller's plane.
func (c descender) foldGaps(label string, sides int, sums []reg.VecVirtual, planes []operand.Mem) {
	axis := c.GP64()
	step := func(term int, first bool) {
		q := c.YMM()
		c.VBROADCASTSS(operand.Mem{Base: c.query, Index: axis, Scale: 4}, q)
		for i, sum := range sums {
			gap := c.gap(q, planes[i], sides)
			result := gap
			if first {
				result = sum
			}
			if term == squaredGap {
				c.VMULPS(gap, gap, result)
			} else {
				c.VANDPS(c.every("magnitude", math.MaxInt32), gap, result)
			}
			switch {
			case first:
			case term == largestGap:
				c.VMAXPS(gap, sum, sum)
			default:
				c.VADDPS(gap, sum, sum)
			}
		}
		c.ADDQ(operand.U32(planeBytes*sides), planes[0].Base)
		c.INCQ(axis)
		c.CMPQ(axis, c.dim)
	}
	c.XORL(axis.As32(), axis.As32())
	for term := range product {
		own := fmt.Sprint(label, "_term", term)
		if term < product-1 {
			c.CMPQ(c.argument("term"), operand.U8(term))
			c.JNE(operand.LabelRef(own + "_not"))
		}
		step(term, true)
		c.JEQ(operand.LabelRef(label + "_folded"))
		c.Label(own)
		step(term, false)
		c.JNE(operand.LabelRef(own))
		if term < product-1 {
			c.JMP(operand.LabelRef(label + "_folded"))
			c.Label(own + "_not")
		}
	}
	c.Label(label + "_folded")
}

// branchOut puts the node on the path.
func (c descender) branchOut() {
	c.CMPQ(c.branch, operand.U32(maxDepth*branchBytes))
	c.JEQ(operand.LabelRef("abandon"))
	c.ADDQ(operand.U32(branchBytes), c.branch)
	boxes := c.GP64()
	c.LEAQ(operand.Mem{Base: c.stride, Index: c.stride, Scale: 1, Disp: -planeBytes}, boxes)
	c.IMULQ(c.node, boxes)
	c.ADDQ(c.argument("boxes"), boxes)
	c.foldGaps("boxes", 2, c.children[:], []operand.Mem{{Base: boxes}, {Base: boxes, Disp: 32}})
	first := c.GP32()
	c.MOVL(operand.Mem{Base: boxes, Disp: planeBytes - 4}, first)
	c.MOVL(first, c.inBranch(branchFirst))
	for i, v := range c.children {
		c.VPAND(c.every("boxSum", math.MaxInt32&^(groupLanes-1)), v, v)
		c.VPOR(c.numbers().Offset(32*i), v, v)
	}
}

// nearest returns the least key of the children in every lane, and sets a
// register to its node. It jumps if the key is beyond the limit.
func (c descender) nearest(node reg.GPVirtual, beyond string) reg.VecVirtual {
	least := c.YMM()
	c.VPMINUD(c.children[0], c.children[1], least)
	spreadLeast(c.emitter, least)
	limit := c.GP32()
	c.VMOVD(least.AsX(), node.As32())
	c.VMOVD(c.limit.AsX(), limit)
	c.CMPL(node.As32(), limit)
	c.JGT(operand.LabelRef(beyond))
	c.ANDL(operand.U8(groupLanes-1), node.As32())
	c.ADDL(c.inBranch(branchFirst), node.As32())
	c.ANDL(operand.U32(math.MaxInt32), node.As32())
	return least
}

// pick takes the next node from the children.
func (c descender) pick() {
	least := c.nearest(c.node, "up")
	for _, v := range c.children {
		taken := c.YMM()
		c.VPCMPEQD(least, v, taken)
		c.VPSRLD(operand.U8(1), taken, taken)
		c.VPOR(taken, v, v)
	}
	c.store(c.children, c.inBranch(0))
}

// leafAt turns the number of a leaf into its address.
func (c descender) leafAt(leaf reg.GPVirtual) operand.Mem {
	c.IMULQ(c.stride, leaf)
	base := c.param("leaves")
	c.LEAQ(operand.Mem{Base: base, Index: leaf, Scale: leafGroups}, leaf)
	return operand.Mem{Base: leaf}
}

// prefetchSibling asks for the leaf that comes after this one, unless that is beyond the limit.
func (c descender) prefetchSibling() {
	ahead := c.param("ahead")
	c.TESTQ(ahead, ahead)
	c.JEQ(operand.LabelRef("prefetched"))
	c.load(c.inBranch(0), c.children)
	sibling := c.GP64()
	c.nearest(sibling, "prefetched")
	c.SUBQ(c.argument("inner"), sibling)
	rows := c.leafAt(sibling)
	c.Label("prefetch")
	for line := range leafGroups {
		c.PREFETCHT0(rows.Offset(planeBytes * line))
	}
	c.ADDQ(operand.U32(planeBytes*leafGroups), rows.Base)
	c.SUBQ(operand.U8(leafPoints), ahead)
	c.JGT(operand.LabelRef("prefetch"))
	c.Label("prefetched")
}

// jumpUnlessWithin jumps if no word of a vector is within the limit.
func (c descender) jumpUnlessWithin(words reg.VecVirtual, label string) {
	beyond, lanes := c.YMM(), c.GP32()
	c.VPCMPGTD(c.limit, words, beyond)
	c.VMOVMSKPS(beyond, lanes)
	c.CMPL(lanes, operand.U32(math.MaxUint8))
	c.JEQ(operand.LabelRef(label))
}

// leaf ranks the points of the node. Each lane's four keys are sorted first. Then the
// least of all lanes are merged into the list, and so on while any is within the limit.
func (c descender) leaf() {
	c.SUBQ(c.argument("inner"), c.node)
	c.prefetchSibling()
	address, third := c.GP64(), c.GP64()
	c.MOVQ(c.node, address)
	c.leafAt(address)
	c.LEAQ(operand.Mem{Base: c.stride, Index: c.stride, Scale: 2}, third)
	groups := []operand.Mem{
		{Base: address},
		{Base: address, Index: c.stride, Scale: 1},
		{Base: address, Index: c.stride, Scale: 2},
		{Base: address, Index: third, Scale: 1},
	}
	var sums []reg.VecVirtual
	var planes []operand.Mem
	for _, group := range groups {
		sums = append(sums, c.YMM(), c.YMM())
		planes = append(planes, group, group.Offset(32))
	}
	c.foldGaps("points", 1, sums, planes)

	for _, sum := range sums {
		c.VPAND(c.every("pointSum", math.MaxInt32&^(shortTags-1)), sum, sum)
	}
	c.jumpUnlessWithin(c.leastOf(sums), "back")
	for _, group := range groups {
		c.PREFETCHT0(group) // the caller's plane
	}
	tags := c.tag()
	for i, sum := range sums {
		c.VPOR(c.numbers().Offset(32*i), sum, sum)
	}
	for _, pair := range sortFour {
		for half := range 2 {
			a, b := 2*pair[0]+half, 2*pair[1]+half
			low := c.YMM()
			c.VPMINUD(sums[a], sums[b], low)
			c.VPMAXUD(sums[a], sums[b], sums[b])
			sums[a] = low
		}
	}
	for i, later := range sums[2:] {
		c.VMOVDQU(later, c.state.Offset(descentRounds+32*i))
	}
	c.mergeRounds(groupWords(sums), tags)
}

// leastOf returns the least of some vectors in each lane.
func (c descender) leastOf(vectors []reg.VecVirtual) reg.VecVirtual {
	if len(vectors) == 1 {
		return vectors[0]
	}
	least := c.YMM()
	c.VPMINUD(c.leastOf(vectors[:len(vectors)/2]), c.leastOf(vectors[len(vectors)/2:]), least)
	return least
}

// tag lists the leaf, and returns the first of its tags in every lane.
func (c descender) tag() reg.VecVirtual {
	tags, used := c.YMM(), c.GP64()
	c.VPBROADCASTD(c.state.Offset(descentTags), tags)
	c.MOVL(c.state.Offset(descentTags), used.As32())
	c.CMPL(used.As32(), operand.U32(shortTags))
	c.JEQ(operand.LabelRef("abandon"))
	c.ADDL(operand.U8(leafPoints), c.state.Offset(descentTags))
	c.SHRL(operand.U8(6), used.As32()) // divides by leafPoints
	c.MOVL(c.node.As32(), operand.Mem{Base: c.state.Base, Index: used, Scale: 4, Disp: descentTagged})
	return tags
}

// mergeRounds merges some keys into the list, and then those of the later rounds.
func (c descender) mergeRounds(keys groupWords, tags reg.VecVirtual) {
	round := c.GP64()
	c.XORL(round.As32(), round.As32())
	c.Label("merge")
	for _, v := range keys {
		c.VPOR(tags, v, v)
	}
	mergeWords(c.emitter, keys, c.state.Offset(descentBest))
	c.lowerLimit()
	c.CMPQ(round, operand.U32((leafGroups-1)*planeBytes))
	c.JEQ(operand.LabelRef("back"))
	c.load(operand.Mem{Base: c.state.Base, Index: round, Scale: 1, Disp: descentRounds}, keys)
	c.ADDQ(operand.U8(planeBytes), round)
	c.jumpUnlessWithin(c.leastOf(keys[:]), "back")
	c.JMP(operand.LabelRef("merge"))
}

// lowerLimit follows the key in the last place.
func (c descender) lowerLimit() {
	sum, root := c.YMM(), c.YMM()
	tagBits := c.every("tagBits", shortTags-1)
	c.VPBROADCASTD(operand.Mem{Base: c.state.Base, Index: c.param("places"), Scale: 4, Disp: descentBest - 4}, sum)
	c.VPOR(tagBits, sum, sum)
	c.VPMAXUD(c.every("leastNormal", leastNormal), sum, sum)
	c.VPSRLD(operand.U8(1), sum, root)
	c.VPADDD(c.every("rootBias", rootBias), root, root)
	c.VMULPS(c.broadcast("root", c.YMM()), root, root)
	c.VMULPS(c.broadcast("linear", c.YMM()), sum, sum)
	c.VADDPS(c.broadcast("constant", c.YMM()), sum, sum)
	c.VADDPS(root, sum, sum)
	c.VPOR(tagBits, sum, sum)
	c.VPMINUD(sum, c.limit, c.limit)
}
