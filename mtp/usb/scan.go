//go:build usb && cgo

package usb

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/google/gousb"
	"github.com/patchbay-host/patchbay/mtp"
)

const built = true

// port is an MTP interface of a device that is plugged in.
type port struct {
	device         *gousb.DeviceDesc
	config         int
	setting        gousb.InterfaceSetting
	in, out, event gousb.EndpointDesc
}

// newContext starts libusb. Each scan has its own, because without udev an
// older one never sees a device come back.
func newContext() (usb *gousb.Context, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("libusb cannot start (%v); check that this machine, or its container, has USB", failure)
		}
	}()
	return gousb.NewContext(), nil
}

func scan() ([]mtp.Candidate, error) {
	if _, err := os.Stat(deviceNodes); runtime.GOOS == "linux" && err != nil {
		return nil, fmt.Errorf("this machine has no USB: %w; give a container the host's %s", err, deviceNodes)
	}
	usb, err := newContext()
	if err != nil {
		return nil, err
	}
	defer usb.Close()
	var ports []port
	_, _ = usb.OpenDevices(func(device *gousb.DeviceDesc) bool { // an unreadable device must not hide the others
		ports = append(ports, portsOf(device)...)
		return false
	})
	var found []mtp.Candidate
	listed := map[*gousb.DeviceDesc]bool{}
	for _, p := range ports {
		if listed[p.device] {
			continue
		}
		l := p.labels(usb)
		if p.setting.Class != gousb.ClassPTP && !strings.Contains(l.function, "MTP") {
			continue
		}
		listed[p.device] = true
		id := fmt.Sprintf("%04X:%04X:%s:%s", uint16(p.device.Vendor), uint16(p.device.Product), l.product, l.serial)
		if l.serial == "" || slices.ContainsFunc(found, func(c mtp.Candidate) bool { return c.ID == id }) {
			id += "@" + p.location()
		}
		found = append(found, mtp.Candidate{ID: id, Name: cmp.Or(strings.TrimSpace(l.maker+" "+l.product), id), Claim: p.claim})
	}
	return found, nil
}

// portsOf returns the interfaces that have the class and endpoints of MTP.
func portsOf(device *gousb.DeviceDesc) (ports []port) {
	for _, config := range slices.Sorted(maps.Keys(device.Configs)) {
		for _, candidate := range device.Configs[config].Interfaces {
			for _, setting := range candidate.AltSettings {
				p := port{device: device, config: config, setting: setting}
				for _, endpoint := range setting.Endpoints {
					switch inward := endpoint.Direction == gousb.EndpointDirectionIn; {
					case endpoint.TransferType == gousb.TransferTypeBulk && inward:
						p.in = endpoint
					case endpoint.TransferType == gousb.TransferTypeBulk:
						p.out = endpoint
					case endpoint.TransferType == gousb.TransferTypeInterrupt && inward:
						p.event = endpoint
					}
				}
				standard := setting.Class == gousb.ClassPTP && setting.SubClass == 1 && setting.Protocol == 1
				if (standard || setting.Class == gousb.ClassVendorSpec) && min(p.in.MaxPacketSize, p.out.MaxPacketSize, p.event.MaxPacketSize) > 0 {
					ports = append(ports, p)
				}
			}
		}
	}
	return ports
}

// location is the socket that the device is in, as Linux names it.
func (p port) location() string {
	hops := make([]string, len(p.device.Path))
	for i, hop := range p.device.Path {
		hops[i] = strconv.Itoa(hop)
	}
	return fmt.Sprintf("%d-%s", p.device.Bus, strings.Join(hops, "."))
}

// attribute reads a file of the device in Linux's sysfs, or returns "".
func (p port) attribute(name string) string {
	value, _ := os.ReadFile("/sys/bus/usb/devices/" + p.location() + name)
	return strings.TrimSpace(string(value))
}

type labels struct{ maker, product, serial, function string }

// labels come from sysfs on Linux, which needs no permission and does not
// wake the device. Those that cannot be read are empty.
func (p port) labels(usb *gousb.Context) (l labels) {
	if runtime.GOOS == "linux" {
		return labels{p.attribute("/manufacturer"), p.attribute("/product"), p.attribute("/serial"), p.attribute(fmt.Sprintf(":%d.%d/interface", p.config, p.setting.Number))}
	}
	if device, err := p.open(usb); err == nil {
		defer device.Close()
		l.maker, _ = device.Manufacturer()
		l.product, _ = device.Product()
		l.serial, _ = device.SerialNumber()
		l.function, _ = device.InterfaceDescription(p.config, p.setting.Number, p.setting.Alternate)
	}
	return l
}

func (p port) open(usb *gousb.Context) (*gousb.Device, error) {
	devices, err := usb.OpenDevices(func(d *gousb.DeviceDesc) bool { return d.Bus == p.device.Bus && d.Address == p.device.Address })
	if len(devices) == 0 {
		return nil, cmp.Or(err, mtp.ErrGone)
	}
	return devices[0], nil
}
