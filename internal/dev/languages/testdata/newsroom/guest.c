#include <patchbay.h>

static const char *town_of(pb_json object) { return pb_string(pb_get(object, "town")); }

static const char *about(const char *town) { return pb_format("{\"town\": %s}", pb_quote(town)); }

pb_status pb_on_headline(pb_message headline) {
    pb_result weather = pb_weather_get(about(town_of(headline.json)));
    if (!weather.ok) return pb_finish(weather);
    return pb_rewrite(pb_format("%s: %s in %s", headline.text, pb_string(pb_get(weather.json, "sky")), town_of(headline.json)));
}

pb_status pb_on_publish(pb_message story) {
    if (!strstr(story.text, "rumour")) return PB_DONE;
    return pb_decide("deny", pb_format("unchecked in %s", town_of(story.json)));
}

pb_status pb_on_deadline(pb_message deadline) {
    const char *town = pb_quote(town_of(deadline.json));
    return pb_finish(pb_page_print(pb_format("{\"town\": %s, \"colour\": false, \"note\": \"\", \"tags\": []}", town)));
}

pb_status pb_on_event(pb_message message) {
    pb_json event = pb_get(message.json, "event");
    if (!pb_is(pb_get(event, "name"), PB_EVENT_PRESS_STARTED)) return PB_DONE;
    return pb_finish(pb_page_print(about(town_of(pb_get(event, "fields")))));
}
