package records_test

import (
	"fmt"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
)

func ExampleFinder() {
	find := records.Finder([]string{"First  Name", "id", "ID"})
	fmt.Println(find("first name"), find("ID"), find("Id"), find("age"))
	// Output: [0] [2] [1 2] []
}
