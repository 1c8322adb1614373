package vector_test

import (
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/vector"
)

func ExampleHamming64() {
	hashes := []uint64{0xd1c4a0b3_9e0f5a77, 0x2e3b5f4c_61f0a588, 0xd1c4a0b3_9e0f5a70}
	x, err := nearby.New(hashes, vector.Hamming64{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Within(0xd1c4a0b3_9e0f5a76, 4)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%d %x %v\n", hit.ID, hit.Item, hit.Distance)
	}
	// Output:
	// 0 d1c4a0b39e0f5a77 1
	// 2 d1c4a0b39e0f5a70 2
}

func ExampleHamming() {
	fmt.Println(vector.Hamming{}.Distance([]byte{0xff, 0x00, 0x01}, []byte{0x0f, 0x00, 0x00}))
	// Output: 5
}
