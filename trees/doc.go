// Package trees has the classic metric trees, each as a partition and the lower
// bound that follows from it. Pass one to index.New; its zero value has good defaults.
package trees
