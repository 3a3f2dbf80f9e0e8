// Package machine tells what this process may use of the machine it runs on.
package machine

import (
	"os"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Memory returns the bytes of the machine, or of the container if that is smaller.
func Memory() (int64, error) {
	total, err := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return int64(total), err
}

// VolunteerForOOM asks Linux to kill this process before others when memory runs out.
func VolunteerForOOM() {
	if runtime.GOOS == "linux" {
		_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) // a sandbox may forbid it
	}
}
