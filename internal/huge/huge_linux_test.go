package huge

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unsafe"
)

// mappingOf returns the fields of /proc/self/smaps for the middle of an array.
func mappingOf(t *testing.T, array []byte) map[string][]string {
	t.Helper()
	smaps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Skip(err)
	}
	address := uintptr(unsafe.Pointer(&array[len(array)/2]))
	fields, inside := map[string][]string{}, false
	for line := range strings.Lines(string(smaps)) {
		var from, to uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err == nil {
			inside = from <= address && address < to
		} else if name, values, _ := strings.Cut(line, ":"); inside {
			fields[name] = strings.Fields(values)
		}
	}
	if fields["VmFlags"] == nil || fields["AnonHugePages"] == nil {
		t.Skip("the kernel does not describe the mapping")
	}
	return fields
}

func TestTheHeapIsNotMarked(t *testing.T) {
	array := Make[byte](8 * pageSize)
	if flags := mappingOf(t, array)["VmFlags"]; slices.Contains(flags, "hg") {
		t.Errorf("the heap has the flags %v", flags)
	}
	if slices.Max(array) != 0 {
		t.Error("the array is not zeroed")
	}
}

func TestAProgramCanRefuseHugePages(t *testing.T) {
	const refusal = "disablethp=1"
	if os.Getenv("GODEBUG") != refusal {
		if testing.Short() {
			t.Skip("an emulated test cannot start itself")
		}
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
		child.Env = append(os.Environ(), "GODEBUG="+refusal)
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		return
	}
	array := Make[byte](8 * pageSize)
	for i := range array {
		array[i] = 1
	}
	if size := mappingOf(t, array)["AnonHugePages"]; size[0] != "0" {
		t.Errorf("%v are on huge pages", size)
	}
}

func TestTheSystemCanRefuseHugePages(t *testing.T) {
	for _, c := range []struct {
		general, bySize string
		want            bool
	}{
		{"", "", false},
		{"always [madvise] never", "", true},
		{"always madvise [never]", "", false},
		{"[always] madvise never", "always [inherit] madvise never", true},
		{"always madvise [never]", "always [inherit] madvise never", false},
		{"[always] madvise never", "always inherit madvise [never]", false},
		{"always madvise [never]", "always inherit [madvise] never", true},
	} {
		settings := fstest.MapFS{}
		for name, text := range map[string]string{"enabled": c.general, "hugepages-2048kB/enabled": c.bySize} {
			if text != "" {
				settings[name] = &fstest.MapFile{Data: []byte(text + "\n")}
			}
		}
		if got := allows(settings); got != c.want {
			t.Errorf("%q and %q allow huge pages: %v", c.general, c.bySize, got)
		}
	}
}
