//! This plugin counts clicks on the board, and asks assistants to be brief.

use patchbay::{Call, OnEventInput, Plugin, Result, Turn};

#[derive(Default)]
struct Counter {
    clicks: u32,
}

impl Plugin for Counter {
    fn on_event(&mut self, call: &mut Call<Self>, click: OnEventInput) -> Result<()> {
        let greeting = call.settings()?.remove("greeting").unwrap_or_default();
        self.clicks += 1;
        call.caption(&click.device_id, &format!("{greeting}! Click {}.", self.clicks))
    }

    fn on_turn_input(&mut self, _: &mut Call<Self>, turn: Turn) -> Result<Option<String>> {
        Ok(Some(turn.text + " Answer briefly."))
    }
}

patchbay::export!(Counter);

#[cfg(test)]
mod tests {
    use super::*;
    use patchbay::{events, fake};

    #[test]
    fn a_click_is_counted() -> Result<()> {
        let mut host = fake::Host::new(Counter::default());
        host.world().settings.insert("greeting".into(), "Hi".into());
        host.raise(events::BOOT_CLICK)?;
        assert_eq!(host.world().commands[0].fields["text"], "Hi! Click 1.");
        Ok(())
    }
}
