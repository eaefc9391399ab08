// Receiving a message, answering it, and calling the host.

#include "json.h"

typedef enum { PB_DONE, PB_PENDING, PB_FAILED } pb_status;

// What a hook or an operation gets.
typedef struct {
    pb_json json;
    // The body: a turn, a prompt or a tool's result.
    const char *text;
} pb_message;

// What the host answers: an operation's output, or else its error.
typedef struct {
    bool ok;
    pb_json json;
} pb_result;

#define PB_IMPORT_(name) __attribute__((import_module("patchbay"), import_name(name)))

PB_IMPORT_("read") void pb_host_read_(size_t handle, char *to);
PB_IMPORT_("reply") void pb_host_reply_(const char *json, size_t json_size, const char *body, size_t body_size);
PB_IMPORT_("call")
pb_status pb_host_call_(const char *name, size_t name_size, const char *json, size_t json_size, const void *body, size_t body_size,
                        size_t returned[3]);

// Answers an operation with its output, or a hook with its reply.
static inline pb_status pb_reply(const char *json) {
    pb_host_reply_(json, strlen(json), NULL, 0);
    return PB_DONE;
}

// Answers a hook that rewrites. PB_DONE alone leaves the text as it is.
static inline pb_status pb_rewrite(const char *text) {
    pb_host_reply_(NULL, 0, text, strlen(text));
    return PB_DONE;
}

// Answers a guard's hook with "deny", "ask" or "allow", or onStop with "continue". PB_DONE alone is no answer.
static inline pb_status pb_decide(const char *decision, const char *reason) {
    return pb_reply(pb_format("{\"decision\": %s, \"reason\": %s}", pb_quote(decision), pb_quote(reason)));
}

// Gives the model a text: with a prompt, beside a result, or at a session's start.
static inline pb_status pb_add_context(const char *text) { return pb_reply(pb_format("{\"context\": %s}", pb_quote(text))); }

// Has one of the policy's commands run, on a JSON list of paths or NULL. The hook is then called again, with "ran".
static inline pb_status pb_run(const char *name, const char *paths) {
    return pb_reply(pb_format("{\"run\": %s, \"paths\": %s}", pb_quote(name), paths ? paths : "[]"));
}

// Fails the call, with one of the host's codes or one of your own.
static inline pb_status pb_fail(const char *code, const char *message) {
    pb_reply(pb_format("{\"code\": %s, \"message\": %s}", pb_quote(code), pb_quote(message)));
    return PB_FAILED;
}

// Ends the call as a call to the host has ended: well, or with its error.
static inline pb_status pb_finish(pb_result result) {
    if (result.ok) return PB_DONE;
    pb_reply(pb_raw(result.json));
    return PB_FAILED;
}

// Runs any host operation. The functions below are all made of it.
static inline pb_result pb_invoke(const char *operation, const char *input, const void *body, size_t body_size) {
    size_t returned[3];
    pb_status status = pb_host_call_(operation, strlen(operation), input, strlen(input), body, body_size, returned);
    size_t handle = returned[0], json_size = returned[1];
    char *json = pb_alloc(json_size + returned[2] + 1);
    pb_host_read_(handle, json);
    json[json_size] = 0;
    return (pb_result){status == PB_DONE, {json_size ? pb_skip_space_(json) : "{}"}};
}

// A setting as it is now, or "".
static inline const char *pb_setting(const char *key) {
    return pb_string(pb_get(pb_get(pb_invoke("settings.get", "{}", NULL, 0).json, "settings"), key));
}

// Shows a short text on a board.
static inline pb_result pb_caption(const char *device_id, const char *text) {
    const char *command = pb_format("{\"name\": \"caption.show\", \"fields\": {\"text\": %s}}", pb_quote(text));
    return pb_invoke("boards.send", pb_format("{\"deviceId\": %s, \"command\": %s}", pb_quote(device_id), command), NULL, 0);
}

// Define this to answer the manifest's operations. Their input is pb_get(message.json, "input").
__attribute__((weak)) pb_status pb_operation(const char *id, pb_message message);

static inline pb_status pb_unhandled_(const char *name) {
    return pb_fail("OPERATION_NOT_FOUND", pb_format("plugin.json declares %s, but the plugin has no function for it", name));
}

static inline pb_status pb_run_hook_(const char *name, pb_message message);

static inline pb_status pb_dispatch_(const char *name, pb_message message) {
    static const char prefix[] = "op:";
    if (strncmp(name, prefix, strlen(prefix)) != 0) return pb_run_hook_(name, message);
    return pb_operation ? pb_operation(name + strlen(prefix), message) : pb_unhandled_(name);
}

__attribute__((weak, export_name("patchbay_v1"))) pb_status patchbay_v1(size_t name_size, size_t json_size, size_t body_size) {
    char *bytes = pb_alloc(name_size + json_size + body_size + 1);
    pb_host_read_(0, bytes);
    char *json = bytes + name_size;
    char *body = json + json_size;
    body[body_size] = 0;
    pb_message message = {{json_size ? pb_skip_space_(json) : "{}"}, pb_whole_(body, body_size)};
    pb_status status = pb_dispatch_(pb_format("%.*s", (int)name_size, bytes), message);
    fflush(stdout); // which is the plugin's log
    pb_free_all_();
    return status;
}
