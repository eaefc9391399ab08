// This plugin keeps assistants from publishing, and asks before they change production.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for strcasestr
#include <patchbay.h>

pb_status pb_on_prompt(pb_message prompt) {
    if (!strcasestr(prompt.text, "release")) return PB_DONE;
    return pb_reply("{\"context\": \"Releases are published by CI, from a tag.\"}");
}

static bool publishes(pb_json argv) {
    if (!pb_is(pb_first(argv), "npm")) return false;
    PB_EACH(word, argv) {
        if (pb_is(word, "publish")) return true;
    }
    return false;
}

static bool is_production(const char *path) {
    const char *name = strrchr(path, '/');
    return name && strcmp(name, "/production.yaml") == 0;
}

pb_status pb_on_tool_call(pb_message call) {
    pb_json tool = pb_get(call.json, "tool");
    // Each command of a shell line, wherever in the line it stands.
    PB_EACH(command, pb_get(tool, "commands")) {
        if (publishes(pb_get(command, "argv"))) return pb_decide("deny", "CI publishes. Push a tag instead.");
    }
    if (!pb_is(pb_get(tool, "kind"), "write")) return PB_DONE;
    PB_EACH(path, pb_get(tool, "paths")) {
        if (is_production(pb_string(path))) return pb_decide("ask", "This changes production.");
    }
    return PB_DONE;
}
