//! This plugin keeps assistants from publishing, and asks before they change production.

use patchbay::{Call, OnPromptInput, OnPromptReply, OnToolCallInput, OnToolCallReply, Plugin, Result, ShellCommand, ToolKind};

#[derive(Default)]
struct Guard;

impl Plugin for Guard {
    fn on_prompt(&mut self, _: &mut Call<Self>, prompt: OnPromptInput) -> Result<OnPromptReply> {
        let mut reply = OnPromptReply::default();
        if prompt.text.to_lowercase().contains("release") {
            reply.context = Some("Releases are published by CI, from a tag.".into());
        }
        Ok(reply)
    }

    fn on_tool_call(&mut self, _: &mut Call<Self>, input: OnToolCallInput) -> Result<OnToolCallReply> {
        let tool = input.tool;
        // Each command of a shell line, wherever in the line it stands.
        if tool.commands.iter().any(publishes) {
            return Ok(OnToolCallReply::deny("CI publishes. Push a tag instead."));
        }
        if tool.kind == ToolKind::Write && tool.paths.iter().any(|path| path.ends_with("/production.yaml")) {
            return Ok(OnToolCallReply::ask("This changes production."));
        }
        Ok(OnToolCallReply::default())
    }
}

fn publishes(ShellCommand { argv, .. }: &ShellCommand) -> bool {
    argv.first().is_some_and(|program| program == "npm") && argv.iter().any(|word| word == "publish")
}

patchbay::export!(Guard);

#[cfg(test)]
mod tests {
    use super::*;
    use patchbay::{fake, OnToolCallReplyDecision::Deny};

    #[test]
    fn only_publishing_is_denied() -> Result<()> {
        let mut host = fake::Host::new(Guard);
        assert_eq!(host.shell(&["npm", "publish"])?.decision, Some(Deny));
        assert_eq!(host.shell(&["npm", "test"])?.decision, None);
        Ok(())
    }
}
