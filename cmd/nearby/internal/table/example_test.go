package table_test

import (
	"fmt"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func ExampleFinder() {
	find := table.Finder([]string{"First  Name", "id", "ID"})
	fmt.Println(find("first name"), find("ID"), find("Id"), find("age"))
	// Output: [0] [2] [1 2] []
}
