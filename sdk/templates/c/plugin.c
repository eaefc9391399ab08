// This plugin counts clicks on the board, and asks assistants to be brief.

#include <patchbay.h>

static int clicks;

pb_status pb_on_event(pb_message click) {
    clicks++;
    const char *board = pb_string(pb_get(click.json, "deviceId"));
    return pb_finish(pb_caption(board, pb_format("%s! Click %d.", pb_setting("greeting"), clicks)));
}

pb_status pb_on_turn_input(pb_message turn) { return pb_rewrite(pb_format("%s Answer briefly.", turn.text)); }
