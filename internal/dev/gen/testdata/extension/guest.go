package main

import (
	"fmt"

	"github.com/patchbay-host/patchbay/sdk/plugin"
)

func main() {}

func init() { plugin.Serve(plugin.Plugin{OnHeadline: onHeadline}) }

func onHeadline(c *plugin.Call, in plugin.OnHeadlineInput) (string, error) {
	weather, err := c.WeatherGet(plugin.WeatherGetInput{Town: "Oslo"})
	if err != nil {
		return "", err
	}
	edition, err := c.EditionGet()
	return fmt.Sprintf("%s | Go: %s, %s, %d", in.Headline, in.Section, weather.Sky, edition.Number), err
}
