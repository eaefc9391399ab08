use patchbay::*;

#[derive(Default)]
struct Desk;

impl Plugin for Desk {
    fn on_headline(&mut self, call: &mut Call<Self>, headline: OnHeadlineInput) -> Result<Option<String>> {
        let weather = call.weather_get(WeatherGetInput { town: headline.town.clone() })?;
        Ok(Some(format!("{}: {} in {}", headline.text, weather.sky, headline.town)))
    }

    fn on_publish(&mut self, call: &mut Call<Self>, story: OnPublishInput) -> Result<OnPublishReply> {
        let WeatherGetInput { town } = call.decode()?;
        if story.text.contains("rumour") {
            return Ok(OnPublishReply::deny(format!("unchecked in {town}")));
        }
        Ok(OnPublishReply::default())
    }

    fn on_deadline(&mut self, call: &mut Call<Self>, deadline: OnDeadlineInput) -> Result<()> {
        call.page_print(PagePrintInput { town: deadline.town, colour: Some(false), note: Some("".into()), tags: Some(vec![]) })
    }

    fn on_event(&mut self, call: &mut Call<Self>, input: OnEventInput) -> Result<()> {
        assert_eq!(input.event.name, events::PRESS_STARTED);
        call.page_print(PagePrintInput { town: input.event.fields["town"].clone(), ..Default::default() })
    }
}

export!(Desk);
