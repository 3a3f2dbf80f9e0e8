// Package browsertest opens pages in a real, headless Chromium from PATH.
package browsertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const patience = 2 * time.Minute

// Browser is one tab. Its test fails if a page logs an error, throws, or asks
// for anything but its own file or host.
type Browser struct {
	t   testing.TB
	ctx context.Context

	mutex  sync.Mutex
	origin string
	faults []string
}

// Start starts a browser, which ends with the test.
func Start(t testing.TB) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses to start as root otherwise
	}
	limited, cancel := context.WithTimeout(context.Background(), patience)
	allocator, stopAllocator := chromedp.NewExecAllocator(limited, options...)
	b := &Browser{t: t}
	ctx, stopTab := chromedp.NewContext(allocator, chromedp.WithListener(b.watch))
	b.ctx = ctx
	t.Cleanup(func() {
		stopTab()
		stopAllocator()
		cancel()
		b.mutex.Lock()
		defer b.mutex.Unlock()
		for _, fault := range b.faults {
			t.Error(fault)
		}
	})
	return b
}

func findChromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("no chromium is on PATH; make test gets one")
	return ""
}

func (b *Browser) watch(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprintf("exception: %+v", event.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprintf("the page called console.%s", event.Type))
	case *log.EventEntryAdded:
		if event.Entry.Level == "error" {
			b.faults = append(b.faults, "console error: "+event.Entry.Text+" "+event.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		if address := event.Request.URL; !strings.HasPrefix(address, b.origin) && !strings.HasPrefix(address, "data:") {
			b.faults = append(b.faults, "outside request: "+address)
		}
	}
}

// Open loads an http address, or the file at a path.
func (b *Browser) Open(address string) {
	b.t.Helper()
	if !strings.HasPrefix(address, "http://") {
		address = (&url.URL{Scheme: "file", Path: filepath.ToSlash(address)}).String()
	}
	b.mutex.Lock()
	b.origin = address
	b.mutex.Unlock()
	b.Run(chromedp.Navigate(address))
}

// Run performs actions, which must succeed.
func (b *Browser) Run(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *Browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// Texts returns the text of each visible element that a selector matches.
func (b *Browser) Texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector))
}

// Await waits until an element that a selector matches holds some text.
func (b *Browser) Await(selector, text string) {
	b.t.Helper()
	for !strings.Contains(strings.Join(b.Texts(selector), "\n"), text) {
		if deadline, _ := b.ctx.Deadline(); time.Until(deadline) < 5*time.Second {
			b.t.Fatalf("%s never said %q; the page says:\n%s", selector, text, b.Texts("main"))
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// FitsPhone fails the test if the page scrolls sideways on a phone.
func (b *Browser) FitsPhone() {
	b.t.Helper()
	const phone = 360
	b.Run(chromedp.EmulateViewport(phone, 720))
	if width := evaluate[int](b, `document.documentElement.scrollWidth`); width > phone {
		b.t.Errorf("the page is %d pixels wide on a screen of %d", width, phone)
	}
}
