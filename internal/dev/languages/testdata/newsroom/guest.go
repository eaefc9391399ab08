package main

import (
	"strings"

	"github.com/patchbay-host/patchbay/sdk/plugin"
)

func init() {
	plugin.Serve(plugin.Plugin{
		OnHeadline: func(c *plugin.Call, headline plugin.OnHeadlineInput) (string, error) {
			weather, err := c.WeatherGet(plugin.WeatherGetInput{Town: headline.Town})
			return headline.Text + ": " + weather.Sky + " in " + headline.Town, err
		},
		OnPublish: func(c *plugin.Call, story plugin.OnPublishInput) (plugin.OnPublishReply, error) {
			var about struct{ Town string }
			err := c.Decode(&about)
			if strings.Contains(story.Text, "rumour") {
				return plugin.OnPublishReply{Decision: plugin.Deny, Reason: "unchecked in " + about.Town}, err
			}
			return plugin.OnPublishReply{}, nil
		},
		OnDeadline: func(c *plugin.Call, deadline plugin.OnDeadlineInput) error {
			return c.PagePrint(plugin.PagePrintInput{Town: deadline.Town, Colour: new(false), Note: new(""), Tags: []string{}})
		},
		OnEvent: func(c *plugin.Call, in plugin.OnEventInput) error {
			if in.Event.Name != plugin.EventPressStarted {
				return nil
			}
			return c.PagePrint(plugin.PagePrintInput{Town: in.Event.Fields["town"]})
		},
	})
}

func main() {}
