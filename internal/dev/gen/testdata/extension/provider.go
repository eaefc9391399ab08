package station

import (
	"context"

	"github.com/patchbay-host/patchbay/internal/catalogue/pipeline"
	"github.com/patchbay-host/patchbay/internal/catalogue/topics"
	"github.com/patchbay-host/patchbay/registry"
)

func (s *Station) provideNews(context.Context) error {
	s.Registry.Provide("weather.get", registry.Typed(weather))
	s.Registry.Provide("edition.get", registry.Typed(edition))
	s.Registry.Provide("headlines.print", registry.Typed(s.printHeadline))
	return nil
}

func weather(_ context.Context, _ *registry.Call, in struct{ Town string }) (map[string]string, error) {
	return map[string]string{"sky": "rain in " + in.Town}, nil
}

func edition(context.Context, *registry.Call, registry.None) (map[string]int, error) {
	return map[string]int{"number": 7}, nil
}

func (s *Station) printHeadline(ctx context.Context, _ *registry.Call, in struct{ Text string }) (map[string]string, error) {
	answer := s.Host.Ask(ctx, pipeline.Question{Input: topics.OnHeadline{Section: "front"}, Text: in.Text})
	return map[string]string{"text": answer.Text}, nil
}
