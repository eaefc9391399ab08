#include <patchbay.h>
#include <time.h>

// The one call that is pending, and how to finish it.
static long long call_id, ticks, last_tick;
static char *new_text;
static const char *reply;

static pb_status later(pb_message message, const char *timer) {
    call_id = pb_integer(pb_get(message.json, "callId"));
    pb_result set = pb_timers_set(timer);
    return set.ok ? PB_PENDING : pb_finish(set);
}

static const char moment[] = "{\"delayMs\": 100}";

pb_status pb_on_start(pb_message message) {
    (void)message;
    printf("started at %lld\n", (long long)time(NULL));
    return PB_DONE;
}

pb_status pb_probe(pb_message message) {
    (void)message;
    const char *reason = pb_setting("broken");
    return pb_reply(pb_format("{\"available\": %s, \"reason\": %s}", *reason ? "false" : "true", pb_quote(reason)));
}

pb_status pb_on_turn_input(pb_message turn) {
    new_text = strdup(pb_format("%s, later", turn.text));
    reply = ", \"reply\": {}";
    return later(turn, moment);
}

pb_status pb_on_turn_output(pb_message turn) {
    reply = "";
    return later(turn, moment);
}

pb_status pb_on_tool_call(pb_message call) {
    PB_EACH(command, pb_get(pb_get(call.json, "tool"), "commands")) {
        pb_json program = pb_first(pb_get(command, "argv"));
        if (pb_is(program, "rm")) return pb_decide("deny", pb_string(pb_next(program)));
    }
    pb_json edit = pb_first(pb_get(pb_get(call.json, "tool"), "edits"));
    if (pb_is(pb_get(edit, "change"), "add")) return pb_decide("ask", pb_string(pb_get(edit, "new")));
    return PB_DONE;
}

pb_status pb_on_tool_result(pb_message result) {
    pb_json ran = pb_get(result.json, "ran");
    if (pb_exists(ran)) return pb_add_context(pb_string(pb_get(ran, "output")));
    if (strstr(result.text, "edited")) return pb_run("lint", "[\"a.ts\"]");
    return strstr(result.text, "secret") ? pb_rewrite("") : PB_DONE;
}

pb_status pb_on_session_start(pb_message start) { return pb_add_context(pb_string(pb_get(start.json, "source"))); }

pb_status pb_on_stop(pb_message stop) { return pb_decide("continue", stop.text); }

static pb_status tick(pb_message timer) {
    pb_result emitted = pb_stream_emit(pb_format("{\"callId\": %lld, \"value\": %lld}", call_id, ++ticks));
    if (ticks < last_tick) return pb_finish(emitted);
    pb_timers_clear(pb_format("{\"id\": %s}", pb_raw(pb_get(timer.json, "id"))));
    return pb_finish(pb_stream_end(pb_format("{\"callId\": %lld}", call_id)));
}

pb_status pb_on_timer(pb_message timer) {
    if (ticks < last_tick) return tick(timer);
    const char *text = new_text ? new_text : "";
    pb_result completed = pb_call_complete(pb_format("{\"callId\": %lld%s}", call_id, reply), text, strlen(text));
    free(new_text);
    new_text = NULL;
    return pb_finish(completed);
}

pb_status pb_on_result(pb_message outcome) {
    bool failed = pb_exists(pb_get(outcome.json, "error"));
    const char *value = pb_raw(pb_get(outcome.json, failed ? "error" : "result"));
    return pb_finish(pb_call_complete(pb_format("{\"callId\": %lld, \"%s\": %s}", call_id, failed ? "error" : "reply", value), NULL, 0));
}

static pb_status add(pb_message message, long long n) {
    pb_json stored = pb_storage_get("{\"key\": \"sum\"}").json;
    long long sum = n + (pb_true(pb_get(stored, "found")) ? (long long)pb_number(pb_get(stored, "value")) : 0);
    pb_storage_set(pb_format("{\"key\": \"sum\", \"value\": %lld}", sum));
    return pb_reply(pb_format("{\"sum\": %lld, \"caller\": %s}", sum, pb_raw(pb_get(pb_get(message.json, "caller"), "kind"))));
}

pb_status pb_operation(const char *id, pb_message message) {
    pb_json input = pb_get(message.json, "input");
    if (strcmp(id, "add") == 0) return add(message, pb_integer(pb_get(input, "n")));
    if (strcmp(id, "forbidden") == 0) return pb_finish(pb_jobs("{}"));
    if (strcmp(id, "wait") == 0) {
        reply = ", \"reply\": {\"waited\": true}";
        return later(message, moment);
    }
    if (strcmp(id, "ticks") == 0) {
        last_tick = pb_integer(pb_get(input, "n"));
        return later(message, "{\"delayMs\": 1000, \"repeat\": true}");
    }
    if (strcmp(id, "relay") == 0) {
        call_id = pb_integer(pb_get(message.json, "callId"));
        pb_result started = pb_call_start(pb_format("{\"name\": \"other/echo\", \"input\": %s}", pb_raw(input)), NULL, 0);
        return started.ok ? PB_PENDING : pb_finish(started);
    }
    return pb_fail("OPERATION_NOT_FOUND", pb_format("there is no op:%s", id));
}
