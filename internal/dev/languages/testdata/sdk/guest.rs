use std::time::{Duration, UNIX_EPOCH};

use patchbay::*;
use serde::Deserialize;

#[derive(Default)]
struct Guest {
    ticks: i64,
    ticker: Option<Timer>,
}

#[derive(Deserialize)]
struct Number {
    n: i64,
}

const MOMENT: Duration = Duration::from_millis(100);

impl Plugin for Guest {
    fn on_start(&mut self, call: &mut Call<Self>, _: Json) -> Result<()> {
        call.log(format_args!("started at {}", call.now().duration_since(UNIX_EPOCH)?.as_secs()));
        Ok(())
    }

    fn probe(&mut self, call: &mut Call<Self>) -> Result<()> {
        match call.settings()?.remove("broken") {
            Some(reason) if !reason.is_empty() => Err(Error::new(reason)),
            _ => Ok(()),
        }
    }

    fn on_turn_input(&mut self, call: &mut Call<Self>, turn: Turn) -> Result<Option<String>> {
        let pending = call.later();
        call.after(MOMENT, |_, _| pending.rewrite(&(turn.text + ", later")))?;
        Ok(None)
    }

    fn on_turn_output(&mut self, call: &mut Call<Self>, _: Turn) -> Result<Option<String>> {
        let pending = call.later();
        call.after(MOMENT, |_, _| pending.done())?;
        Ok(None)
    }

    fn on_tool_call(&mut self, _: &mut Call<Self>, input: OnToolCallInput) -> Result<OnToolCallReply> {
        if let Some(text) = input.tool.edits.iter().find_map(|edit| edit.new.as_ref()) {
            return Ok(OnToolCallReply::ask(text));
        }
        let removal = input.tool.commands.iter().find(|command| command.argv[0] == "rm");
        Ok(removal.map(|command| OnToolCallReply::deny(&command.argv[1])).unwrap_or_default())
    }

    fn on_tool_result(&mut self, call: &mut Call<Self>, input: OnToolResultInput) -> Result<Option<String>> {
        if let Some(ran) = input.ran {
            call.add_context(&ran.output);
        } else if input.text.contains("edited") {
            call.run("lint", vec!["a.ts".into()]);
        }
        Ok(input.text.contains("secret").then(String::new))
    }

    fn on_session_start(&mut self, _: &mut Call<Self>, input: OnSessionStartInput) -> Result<OnSessionStartReply> {
        Ok(OnSessionStartReply { context: (input.source == OnSessionStartInputSource::Resume).then(|| "resume".into()) })
    }

    fn on_stop(&mut self, _: &mut Call<Self>, input: OnStopInput) -> Result<OnStopReply> {
        Ok(OnStopReply::r#continue(input.text))
    }

    fn operations() -> Operations<Self> {
        Operations::new()
            .once("add", add)
            .once("forbidden", |_, call, _: Json| call.jobs(JobsInput::default()))
            .once("panic", |_, _, _: Json| -> Result<()> { panic!("on purpose") })
            .later("wait", |_, call, _: Json, pending| call.after(MOMENT, |_, _| pending.complete(&json!({ "waited": true }))).map(drop))
            .later("relay", relay)
            .stream("ticks", ticks)
    }
}

fn add(_: &mut Guest, call: &mut Call<Guest>, Number { n }: Number) -> Result<Value> {
    let sum = call.load("sum")?.unwrap_or(0) + n;
    call.store("sum", &sum)?;
    Ok(json!({ "sum": sum, "caller": call.caller().unwrap_or_default().kind }))
}

fn relay(_: &mut Guest, call: &mut Call<Guest>, input: Json, pending: Pending) -> Result<()> {
    call.start("other/echo", &input, |_, _, result| match result {
        Ok(output) => pending.complete(&output),
        Err(error) => pending.fail(error),
    })
}

fn ticks(guest: &mut Guest, call: &mut Call<Guest>, Number { n }: Number, values: Emitter<i64>) -> Result<()> {
    let stop = |guest: &mut Guest, call: &mut Call<Guest>| guest.ticker.take().map_or(Ok(()), |ticker| call.stop(ticker));
    call.on_cancel(stop);
    guest.ticker = Some(call.every(Duration::from_secs(1), move |guest, call| {
        guest.ticks += 1;
        values.emit(&guest.ticks)?;
        if guest.ticks < n {
            return Ok(());
        }
        stop(guest, call)?;
        values.clone().end()
    })?);
    Ok(())
}

export!(Guest);

/// The fake must agree with what the scenario shows of the real host.
#[cfg(test)]
mod tests {
    use super::*;

    fn host() -> fake::Host<Guest> {
        fake::Host::new(Guest::default())
    }

    #[test]
    fn storage_and_errors() -> Result<()> {
        let mut host = host();
        host.world().storage.insert("sum".into(), json!(40));
        assert_eq!(host.invoke("add", &json!({ "n": 2 })).output::<Value>()?, json!({ "sum": 42, "caller": "owner" }));
        assert_eq!(host.world().storage["sum"], 42);
        assert_eq!(host.invoke("add", &json!({ "n": "two" })).result().unwrap_err().code, "INVALID_INPUT");
        assert_eq!(host.invoke("missing", &json!({})).result().unwrap_err().code, "OPERATION_NOT_FOUND");
        Ok(())
    }

    #[test]
    fn a_hook_that_answers_later() -> Result<()> {
        let mut host = host();
        let (input, output) = (host.turn_input("now"), host.turn_output("left alone"));
        host.advance(MOMENT / 2)?;
        assert_eq!(input.text().unwrap_err().code, "TIMEOUT");
        host.advance(MOMENT / 2)?;
        assert_eq!([input.text()?, output.text()?], ["now, later", "left alone"]);
        host.hook("onStart", &json!({}), "").result()?;
        assert_eq!(host.world().logs, ["started at 0"]);
        Ok(())
    }

    #[test]
    fn a_stream_ends_or_is_cancelled() -> Result<()> {
        let mut host = host();
        let stream = host.invoke("ticks", &json!({ "n": 2 }));
        host.advance(Duration::from_secs(60))?;
        assert_eq!((stream.values::<i64>()?, stream.result()), (vec![1, 2], Ok(())));

        let stream = host.invoke("ticks", &json!({ "n": 99 }));
        host.advance(Duration::from_secs(1))?;
        host.cancel(&stream);
        host.advance(Duration::from_secs(60))?;
        assert_eq!(host.plugin().ticks, 3);
        Ok(())
    }

    #[test]
    fn another_plugins_answer() -> Result<()> {
        let mut host = host();
        let unanswered = host.invoke("relay", &json!({}));
        host.world().handle("other/echo", Ok);
        let answered = host.invoke("relay", &json!({ "a": 1 }));
        host.advance(Duration::ZERO)?;
        assert!(unanswered.result().unwrap_err().message.contains("World::handle"));
        assert_eq!(answered.output::<Value>()?, json!({ "a": 1 }));
        Ok(())
    }

    #[test]
    fn guards() -> Result<()> {
        let mut host = host();
        assert_eq!(host.shell(&["rm", "x"])?, OnToolCallReply::deny("x"));
        assert_eq!(host.tool_result(&Tool::default(), "a secret").text()?, "");
        let edited = host.tool_result(&Tool::default(), "edited secret");
        assert_eq!((edited.text()?, edited.output::<Advice>()?.run), (String::new(), Some("lint".into())));
        let linted = host.tool_result_after(&Ran { output: "odd".into(), ..Default::default() }, &Tool::default(), "edited");
        assert_eq!((linted.text()?, linted.output::<Advice>()?.context), ("edited".into(), "odd".into()));
        assert_eq!(host.session_start("resume")?.context, Some("resume".into()));
        assert_eq!(host.stop(&OnStopInput { text: "done".into(), ..Default::default() })?, OnStopReply::r#continue("done"));
        assert!(host.prompt("hi").unwrap_err().message.contains("declares onPrompt"));
        Ok(())
    }

    #[test]
    fn jobs_and_captions() -> Result<()> {
        struct Dispatcher;
        impl Plugin for Dispatcher {
            fn on_event(&mut self, call: &mut Call<Self>, click: OnEventInput) -> Result<()> {
                let made = call.create_task(CreateTaskInput { instruction: "Sum up".into(), ..Default::default() })?;
                call.confirm_job(ConfirmJobInput { id: made.job.id })?;
                call.caption(&click.device_id, &"é".repeat(FIELD_BYTES))
            }
        }
        let mut host = fake::Host::new(Dispatcher);
        host.raise(events::BOOT_CLICK)?;
        let world = host.world();
        assert_eq!((world.jobs[0].instruction.as_str(), world.jobs[0].status), ("Sum up", JobStatus::Queued));
        assert_eq!(world.commands[0].fields["text"], "é".repeat((FIELD_BYTES - 3) / 2) + "…");
        Ok(())
    }
}
