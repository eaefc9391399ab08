package autostart

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

var odd = Service{Program: "/opt/моя папка/patchbay", User: "me", UserHome: "/home/me", Home: "/home/me/100% \"<new>\"\nline", Path: "/a:/b&c"}

func TestPathsStayPathsInAUnit(t *testing.T) {
	unit := odd.Systemd("/config").Content
	for _, want := range []string{`ExecStart="/opt/моя папка/patchbay" serve`, `Environment="PATCHBAY_HOME=/home/me/100%% \"<new>\"\nline"`, `Environment="PATH=/a:/b&c"`} {
		if !slices.Contains(strings.Split(unit, "\n"), want) {
			t.Errorf("no line %s in:\n%s", want, unit)
		}
	}
}

func TestPathsStayPathsInAPropertyList(t *testing.T) {
	var list struct {
		Arguments []string `xml:"dict>array>string"`
		Variables []string `xml:"dict>dict>string"`
	}
	err := xml.Unmarshal([]byte(odd.Launchd().Content), &list)
	if err != nil || !slices.Equal(list.Arguments, []string{odd.Program, "serve"}) || !slices.Equal(list.Variables, []string{odd.UserHome, odd.Home, odd.Path}) {
		t.Errorf("got %q, %v", list, err)
	}
}
